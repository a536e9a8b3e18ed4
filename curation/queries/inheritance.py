"""What a kept query takes over from those that are merged into it, unless people worked on it."""

from collections.abc import Iterator, Sequence

from django.db.models import Q

from benchwright.chunks import chunked
from benchwright.items.content import ANSWER_FIELDS
from curation.models import Origin, Query, Revision
from curation.models.queries import LABEL_COLUMNS, REDACTION

_NONE_OR_A_DRAFT = ["", Origin.MODEL]
_ORIGINS = ("reference_origin", "criteria_origin")
_ANSWER_COLUMNS = (*ANSWER_FIELDS, *_ORIGINS)


def inherit_references(copies: Sequence[int]) -> None:
    """A copy from a later log may bring the reference that the kept query lacks."""
    useful = _unwritten("duplicate_of__revision") & ~_unwritten("revision")
    for kept, donated in _donations(copies, useful):
        if not _writer_of(kept.current):
            fields = [*_ANSWER_COLUMNS]
            if donated.category and kept.current.category_origin in ("", Origin.MODEL):
                fields += LABEL_COLUMNS
            # Whoever wrote it must not be asked to verify it under the kept query's id.
            last_written = donated.query.revisions.filter(labels_only=False).last() or donated
            taken = {name: getattr(donated, name) for name in fields}
            kept.revise(
                Origin(_writer_of(donated)),
                last_written.author,
                **taken,
                **_started_from(donated),
            )


def _unwritten(revision: str) -> Q:
    return Q(**{f"{revision}__{name}__in": _NONE_OR_A_DRAFT for name in _ORIGINS})


def _writer_of(revision: Revision) -> str:
    """The origin of its reference or its criteria. Empty if it has none, or only drafts."""
    origins = (getattr(revision, name) for name in _ORIGINS)
    return next((origin for origin in origins if origin not in _NONE_OR_A_DRAFT), "")


def inherit_labels(merged: Sequence[int]) -> None:
    """A person's label must not disappear behind a guess."""
    for kept, donated in _donations(merged, Q(revision__category_origin=Origin.PERSON)):
        if kept.current.category_origin != Origin.PERSON:
            taken = {name: getattr(donated, name) for name in LABEL_COLUMNS}
            kept.revise(Origin.PERSON, None, **taken, **_started_from(donated))


def undo_inheritance(merged: Sequence[int]) -> None:
    """Call before undoing these merges. Takes back what they gave, unless it was built on."""
    for ids in chunked(merged):
        names = [f"query:{pk}" for pk in ids]
        heads = Query.objects.filter(pk__in=ids).values("duplicate_of")
        inheriting = Query.objects.filter(
            pk__in=heads, touched=False, revision__started_from__in=[*names, REDACTION]
        )
        for kept in inheriting.select_related("revision"):
            _take_back(kept, names)


def _take_back(kept: Query, donors: list[str]) -> None:
    # Replacing a name builds nothing on what was inherited.
    last = kept.revisions.exclude(started_from=REDACTION).latest("number")
    if last.started_from not in donors:
        return
    earlier = kept.revisions.filter(number__lt=last.number).exclude(started_from__in=donors)
    before = earlier.latest("number")
    values = {name: getattr(before, name) for name in LABEL_COLUMNS}
    given = kept.revisions.filter(number__gt=before.number, started_from__in=donors)
    if given.filter(labels_only=False).exists():
        values |= {name: getattr(before, name) for name in _ANSWER_COLUMNS}
        if last != kept.current:
            # An earlier draft may have the name that has been replaced since.
            values |= kept.current.content.without_answer().values(ANSWER_FIELDS)
            values |= dict.fromkeys(_ORIGINS, "")
    origin = earlier.exclude(started_from=REDACTION).latest("number").origin
    kept.revise(Origin(origin), None, **values)


def _started_from(donated: Revision) -> dict[str, str]:
    return {"started_from": f"query:{donated.query_id}"}


def _donations(merged: Sequence[int], useful: Q) -> Iterator[tuple[Query, Revision]]:
    """For each useful merged query: the query that it is merged into, and its own revision."""
    for ids in chunked(merged):
        donors = Query.objects.filter(useful, pk__in=ids, duplicate_of__touched=False)
        for donor in donors.select_related("revision"):
            # Read again: an earlier donor may have changed it.
            yield Query.objects.get(duplicates=donor), donor.current
