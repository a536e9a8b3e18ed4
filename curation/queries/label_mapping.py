"""Giving the queries that have a log's label the category that it is mapped to."""

import json
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from benchwright.chunks import chunked
from benchwright.database.bulk import among, insert
from benchwright.items.content import is_string
from benchwright.models import Project
from curation.models import LabelMapping, Origin, Query, Reason, Revision
from curation.models.queries import COLUMN_FIELDS, LABEL_COLUMNS

_CHUNK_ROWS = 5000
_JSON_FIELDS = [name for name in COLUMN_FIELDS if not is_string(name)]
_COPIED = [
    *(name for name in COLUMN_FIELDS if name not in LABEL_COLUMNS),
    *("query", "number", "stored_history", "copy_key", "reference_origin", "verbatim"),
    "criteria_origin",
]
_CLEARED = {"category": "", "subcategory": "", "category_origin": "", "category_confidence": None}


def mappings_in_force(project: Project) -> dict[str, LabelMapping]:
    """By label. One is suspended while the taxonomy lacks its category, or has the label itself."""
    mappings = list(project.label_mappings.all())
    if not mappings:
        return {}
    categories = set(project.categories.filter(parent=None).values_list("name", flat=True))
    return {
        mapping.label: mapping
        for mapping in mappings
        if mapping.label not in categories and mapping.category in {"", *categories}
    }


def labelled_with(queries: QuerySet[Query], label: str) -> QuerySet[Query]:
    return queries.filter(revision__category=label).exclude(dropped=Reason.ERASED)


def mapped_earlier(mapping: LabelMapping) -> QuerySet[Query]:
    """The queries that it relabelled, unless a person has labelled or worked on them since."""
    relabelled = Revision.objects.filter(query=OuterRef("pk"), started_from=mapping.mark)
    # A mapped label keeps its origin, so a person's may be the mapping's too.
    as_mapped = relabelled.filter(
        category_origin=Origin.PERSON,
        category=OuterRef("revision__category"),
        subcategory=OuterRef("revision__subcategory"),
    )
    no_person_since = ~Q(revision__category_origin=Origin.PERSON) | Q(Exists(as_mapped))
    queries = mapping.project.queries.filter(touched=False).exclude(dropped=Reason.ERASED)
    return queries.filter(Exists(relabelled), no_person_since)


def apply_mapping(mapping: LabelMapping, queries: QuerySet[Query]) -> int:
    """Relabel those of the queries that have its label. Returns how many.

    A new revision would void the reviews of a query that people have worked on, so those stay as
    they are. So does a person's label, if the mapping would clear it.
    """
    eligible = labelled_with(queries, mapping.label).filter(touched=False)
    if not mapping.category:
        eligible = eligible.exclude(revision__category_origin=Origin.PERSON)
    entries = mapping.project.categories.filter(parent__name=mapping.category)
    subcategories = set(entries.values_list("name", flat=True))
    count = 0
    for ids in chunked(list(eligible.order_by().values_list("revision", flat=True)), _CHUNK_ROWS):
        rows = _read(ids, *_COPIED, *LABEL_COLUMNS)
        _append([row | _new_labels(mapping, row, subcategories) for row in rows], mapping.mark)
        count += len(rows)
    return count


def take_back(mapping: LabelMapping) -> int:
    """Give its label back to the queries that it relabelled. Returns how many."""
    had_label = Revision.objects.filter(query=OuterRef("pk"), category=mapping.label)
    before = Subquery(had_label.order_by("-number").values("pk")[:1])
    queries = mapped_earlier(mapping).annotate(before=before).exclude(before=None)
    pairs = list(queries.order_by().values_list("revision", "before"))
    for chunk in chunked(pairs, _CHUNK_ROWS):
        old_rows = _read([before for _current, before in chunk], "query", *LABEL_COLUMNS)
        old_labels = {row["query"]: row for row in old_rows}
        rows = _read([current for current, _before in chunk], *_COPIED)
        _append([row | old_labels[row["query"]] for row in rows], started_from="")
    return len(pairs)


def _new_labels(
    mapping: LabelMapping, row: dict[str, Any], subcategories: set[str]
) -> dict[str, Any]:
    if not mapping.category:
        return _CLEARED
    subcategory = mapping.subcategory or row["subcategory"]
    if subcategories and subcategory not in subcategories:
        subcategory = ""
    return {"category": mapping.category, "subcategory": subcategory}


def _read(revision_ids: Sequence[int], *columns: str) -> list[dict[str, Any]]:
    return list(Revision.objects.filter(pk__in=among(revision_ids)).order_by().values(*columns))


def _append(rows: list[dict[str, Any]], started_from: str) -> None:
    """What `Query.revise` does for new labels, in bulk: a label may be on a million rows."""
    columns = [*_COPIED, *LABEL_COLUMNS]
    for row in rows:
        row["number"] += 1
        for name in _JSON_FIELDS:
            row[name] = json.dumps(row[name], ensure_ascii=False)
    # Not a person's revision: nobody has read these queries, and their import can still be undone.
    insert(
        Revision,
        columns,
        [[row[name] for name in columns] for row in rows],
        origin=Origin.FILE.value,
        labels_only=True,
        started_from=started_from,
    )
    newest = Revision.objects.filter(query=OuterRef("pk")).order_by("-number").values("pk")[:1]
    queries = Query.objects.filter(pk__in=among([row["query"] for row in rows]))
    queries.update(revision=Subquery(newest))
