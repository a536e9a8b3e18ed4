"""What a kept query takes over from those that are merged into it, unless people worked on it."""

from collections.abc import Iterator, Sequence

from django.db.models import Q

from benchwright.chunks import chunked
from benchwright.items.content import ANSWER_FIELDS
from curation.models import Origin, Query, Revision
from curation.models.queries import LABEL_COLUMNS

_NONE_OR_A_DRAFT = ["", Origin.MODEL]
_ANSWER_COLUMNS = (*ANSWER_FIELDS, "reference_origin")


def inherit_references(copies: Sequence[int]) -> None:
    """A copy from a later log may bring the reference that the kept query lacks."""
    useful = Q(duplicate_of__revision__reference_origin__in=_NONE_OR_A_DRAFT)
    useful &= ~Q(revision__reference_origin__in=_NONE_OR_A_DRAFT)
    for kept, given in _givers(copies, useful):
        if kept.current.reference_origin in _NONE_OR_A_DRAFT:
            fields = [*_ANSWER_COLUMNS]
            if given.category and kept.current.category_origin in ("", Origin.MODEL):
                fields += LABEL_COLUMNS
            # Whoever wrote it must not be asked to verify it under the kept query's id.
            writing = given.query.revisions.filter(labels_only=False).last() or given
            taken = {name: getattr(given, name) for name in fields}
            kept.revise(Origin(given.reference_origin), writing.author, **taken, **_from(given))


def inherit_labels(merged: Sequence[int]) -> None:
    """A person's label must not disappear behind a guess."""
    for kept, given in _givers(merged, Q(revision__category_origin=Origin.PERSON)):
        if kept.current.category_origin != Origin.PERSON:
            taken = {name: getattr(given, name) for name in LABEL_COLUMNS}
            kept.revise(Origin.PERSON, None, **taken, **_from(given))


def disinherit(merged: Sequence[int]) -> None:
    """Before their merges are undone: what they gave goes, unless it has since been built on."""
    for ids in chunked(merged):
        names = [f"query:{pk}" for pk in ids]
        heads = Query.objects.filter(pk__in=ids).values("duplicate_of")
        heirs = Query.objects.filter(pk__in=heads, touched=False, revision__started_from__in=names)
        for heir in heirs.select_related("revision"):
            before = heir.revisions.exclude(started_from__in=names).latest("number")
            written = heir.revisions.filter(number__gt=before.number, labels_only=False).exists()
            fields = LABEL_COLUMNS + _ANSWER_COLUMNS if written else LABEL_COLUMNS
            heir.revise(Origin(before.origin), None, **{n: getattr(before, n) for n in fields})


def _from(given: Revision) -> dict[str, str]:
    return {"started_from": f"query:{given.query_id}"}


def _givers(merged: Sequence[int], useful: Q) -> Iterator[tuple[Query, Revision]]:
    for ids in chunked(merged):
        givers = Query.objects.filter(useful, pk__in=ids, duplicate_of__touched=False)
        for giver in givers.select_related("revision"):
            # Read afresh: an earlier giver may have changed it.
            yield Query.objects.get(duplicates=giver), giver.current
