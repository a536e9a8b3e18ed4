"""A set's items, as a release would have them."""

from collections.abc import Iterator

from benchwright.chunks import chunked
from curation.models import Revision
from exports.formats.item import DEV, PRIVATE, Item
from exports.models import QuestionSet
from exports.releases.lineage import Earlier, fresh_numbers, lineage_of
from exports.releases.storing import Entry
from exports.sets.splits import Lot, assign_splits

_FIELDS = ("kind", "category", "subcategory", "question", "reference", "evidences", "payload")


def splits_of(
    question_set: QuestionSet, lineage: dict[int, Earlier] | None = None
) -> dict[int, str]:
    shares = {DEV: question_set.dev, PRIVATE: question_set.private}
    rows = question_set.queries.values_list("pk", "revision__category", "fingerprint")
    if lineage is None:
        lineage = lineage_of(question_set.project) if any(shares.values()) else {}
    earlier = {pk: each.split for pk, each in lineage.items()}
    return assign_splits([Lot(*row) for row in rows], shares, question_set.seed, earlier)


def entries_of(question_set: QuestionSet) -> Iterator[Entry]:
    """In the order of earlier releases, so that the same content has the same hash."""
    lineage = lineage_of(question_set.project)
    splits, fresh = splits_of(question_set, lineage), fresh_numbers(lineage)
    revisions = dict(question_set.queries.values_list("pk", "revision"))
    old = sorted(
        revisions.keys() & lineage.keys(),
        key=lambda pk: (-lineage[pk].release, lineage[pk].position),
    )
    integers = {lineage[pk].question_id for pk in old}
    for ids in chunked([*old, *(pk for pk in revisions if pk not in lineage)]):
        rows = Revision.objects.filter(pk__in=[revisions[pk] for pk in ids]).order_by()
        contents = {row.pop("query"): row for row in map(dict, rows.values("query", *_FIELDS))}
        for pk in ids:
            content, earlier = contents[pk], lineage.get(pk)
            number = earlier.number if earlier else next(fresh)
            if earlier and number != earlier.question_id and number in integers:
                # An adopted item has since had this number as its id.
                number = next(fresh)
            if earlier and earlier.no_evidences and not content["evidences"]:
                content["evidences"] = None
            item = Item(earlier.question_id if earlier else number, **content, split=splits[pk])
            yield Entry(item, number, pk, revisions[pk])
