"""A set's items, as a release would have them."""

from collections.abc import Iterator

from benchwright.chunks import chunked
from curation.models import Revision
from exports.diff.api import with_retired
from exports.diff.comparing import Diff, compare
from exports.formats.item import DEV, PRIVATE, Item
from exports.models import QuestionSet, Release
from exports.releases.lineage import EarlierItem, fresh_numbers, header_of, lineage_of
from exports.releases.storing import ItemToRelease
from exports.sets.splits import SplitItem, assign_splits


def splits_of(
    question_set: QuestionSet, lineage: dict[int, EarlierItem] | None = None
) -> dict[int, str]:
    shares = {DEV: question_set.dev, PRIVATE: question_set.private}
    rows = question_set.queries.values_list("pk", "revision__category", "fingerprint")
    if lineage is None:
        lineage = lineage_of(question_set.project) if any(shares.values()) else {}
    earlier = {pk: each.split for pk, each in lineage.items()}
    return assign_splits([SplitItem(*row) for row in rows], shares, question_set.seed, earlier)


def items_to_release(question_set: QuestionSet) -> Iterator[ItemToRelease]:
    """In the order of earlier releases, so that the same content has the same hash."""
    lineage = lineage_of(question_set.project)
    splits = splits_of(question_set, lineage)
    fresh = fresh_numbers(lineage)
    revisions = dict(question_set.queries.values_list("pk", "revision"))
    released = sorted(
        revisions.keys() & lineage.keys(),
        key=lambda pk: (-lineage[pk].release, lineage[pk].position),
    )
    released_ids = {lineage[pk].question_id for pk in released}
    for ids in chunked([*released, *(pk for pk in revisions if pk not in lineage)]):
        rows = Revision.objects.filter(pk__in=[revisions[pk] for pk in ids]).order_by()
        contents = {query_id: content for _pk, query_id, content in rows.contents()}
        for pk in ids:
            earlier = lineage.get(pk)
            number = earlier.number if earlier else next(fresh)
            if earlier and number != earlier.question_id and number in released_ids:
                # An adopted item has since had this number as its id.
                number = next(fresh)
            item = Item(
                **contents[pk].values(),
                question_id=earlier.question_id if earlier else number,
                split=splits[pk],
                null_evidence=bool(earlier and earlier.null_evidence),
            )
            yield ItemToRelease(item, number, pk, revisions[pk])


def changes_in(question_set: QuestionSet, since: Release | None) -> Diff:
    """What releasing it now would change."""
    items = (each.item for each in items_to_release(question_set))
    header = header_of(question_set.project)
    if since is None:
        return compare([], items, (header, header))
    diff = compare(since.all_items(), items, (since.header, header))
    return with_retired(diff, since, [question_set])
