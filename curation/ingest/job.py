"""The ingest job: read logs, and insert their new rows in bulk."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import attrgetter
from typing import IO, Any

from django.db import connection
from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext_lazy as _

from benchwright.database.bulk import among, insert, next_ids
from benchwright.items.content import LABEL_FIELDS, ItemContent, is_string
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from benchwright.notices import Notice, labelled, with_full_stop
from benchwright.text import copy_key
from curation.ingest.constant_labels import (
    constant_label_warning,
    keep_label_as_metadata,
    logs_with_one_label,
)
from curation.ingest.intake import AdmittedRow, Intake
from curation.ingest.known import KnownRows, earlier_readings
from curation.ingest.parsing import LogOptions, QueryRow, read_queries
from curation.ingest.templated import look_past_templates
from curation.models import Drop, Finding, Origin, Original, Query, Revision, Source, SourceKind
from curation.models.histories import store_histories
from curation.models.queries import COLUMN_FIELDS
from curation.queries.drops import apply_drops
from curation.queries.label_mapping import apply_mapping, mappings_in_force
from curation.readers import Parsed, Reading
from curation.sources.importing import Importer, Saved, import_files
from curation.sources.uploads import from_storage, release_uploads

_COUNTED = ("redacted", "flagged", "screened")
# A key of the checkpoint.
_ONE_LABEL = "with_one_label"
_FILE = Origin.FILE.value
_QUERY_FIELDS = [
    "id",
    "line",
    "source_id",
    "fingerprint",
    "metadata",
    "language",
    "redacted",
    "asked_at",
]
_STRING_FIELDS = [name for name in COLUMN_FIELDS if is_string(name)]
_JSON_FIELDS = [name for name in COLUMN_FIELDS if not is_string(name)]
_strings_of = attrgetter(*_STRING_FIELDS)
_json_values_of = attrgetter(*_JSON_FIELDS)
_REVISION_FIELDS = [
    *("id", "query", "stored_history", "copy_key", "category_origin", "reference_origin"),
    "criteria_origin",
    *_STRING_FIELDS,
    *_JSON_FIELDS,
]


def work(lease: Lease) -> dict[str, Any]:
    project = lease.project
    how = lease.options["how"]
    counts = lease.job.checkpoint
    if _ONE_LABEL not in counts:
        # Decided once, so that a resumed job reads the rest of a file as it read the start.
        counts[_ONE_LABEL] = [] if counts else _logs_with_one_label(lease)
    counts.update({**dict.fromkeys(_COUNTED, 0), **counts})

    def save(source: Source, rows: list[Parsed[AdmittedRow]]) -> Saved:
        known = KnownRows(project, [each.value.row for each in rows])
        new = [each for each in rows if each.value.row not in known]
        for warning in known.warnings(source.name):
            lease.warn(warning)
        if new and all(each.value.row.content.question.strip().isdecimal() for each in new):
            lease.warn(
                Notice(
                    "The questions in %(name)s are bare numbers; check the column.",
                    name=source.name,
                )
            )
        if how.get("turns") == "" and any(each.value.row.later_turns for each in new):
            lease.warn(
                Notice(
                    "Conversations in %(name)s have later turns, which were left out. "
                    "`--turns all` imports those too, with their history.",
                    name=source.name,
                )
            )
        for note in dict.fromkeys(note for each in new for note in each.value.row.notes):
            lease.warn(labelled(source.name, with_full_stop(note)))
        _map_labels(project, add_rows(source, new), new)
        for name, count in tally([each.value for each in new]).items():
            counts[name] += count
        return Saved(len(new))

    importer = Importer(SourceKind.QUERIES, log_reader(project, how, counts[_ONE_LABEL]), save)
    result = import_files(lease, importer, lease.options["limit"])
    look_past_templates(lease)
    result.update({name: counts[name] for name in _COUNTED})
    if result["screened"] == result["added"] > 0:
        lease.warn(
            Notice("Every new row was screened out; check the column and the project's rules.")
        )
    return result


def log_reader(
    project: Project, how: Mapping[str, Any], with_one_label: Collection[str] = ()
) -> Callable[[IO[bytes], str], Reading[AdmittedRow]]:
    """`with_one_label` names the files whose label is to be kept as metadata."""
    intake = Intake(project)
    options = LogOptions.of_job(how)
    earlier = earlier_readings(project, options)

    def read(file: IO[bytes], name: str) -> Reading[AdmittedRow]:
        if name not in with_one_label:
            return read_queries(file, name, options, intake.admit, earlier)

        def admit_unlabelled(row: QueryRow) -> AdmittedRow:
            keep_label_as_metadata(row, columns)
            return intake.admit(row)

        reading = read_queries(file, name, options, admit_unlabelled, earlier)
        columns = reading.columns
        reading.columns = {key: value for key, value in columns.items() if key not in LABEL_FIELDS}
        reading.warnings.append(constant_label_warning(name, columns["category"]))
        return reading

    return read


def _logs_with_one_label(lease: Lease) -> list[str]:
    with from_storage(lease.options["files"]) as uploads:
        return logs_with_one_label(lease.project, uploads, lease.options["how"])


def _map_labels(project: Project, ids: Sequence[int], rows: list[Parsed[AdmittedRow]]) -> None:
    mappings = mappings_in_force(project)
    if not mappings:
        return
    by_label = defaultdict(list)
    for pk, each in zip(ids, rows, strict=True):
        by_label[each.value.row.content.category].append(pk)
    for label in by_label.keys() & mappings.keys():
        apply_mapping(mappings[label], Query.objects.filter(pk__in=among(by_label[label])))


def tally(rows: Sequence[AdmittedRow]) -> dict[str, int]:
    return {
        "redacted": sum(1 for row in rows if row.redacted),
        "flagged": sum(1 for row in rows if row.findings),
        "screened": sum(1 for row in rows if row.dropped),
    }


def add_rows(source: Source, parsed: list[Parsed[AdmittedRow]]) -> Sequence[int]:
    """Returns the new queries' ids, in the rows' order."""
    ids = next_ids(Query, len(parsed))
    revision_ids = next_ids(Revision, len(parsed))
    project = source.project_id
    histories = store_histories(project, [each.value.row.content.history for each in parsed])
    queries = []
    revisions = []
    originals = {}
    findings = []
    drops = []
    for pk, revision, history, each in zip(ids, revision_ids, histories, parsed, strict=True):
        admitted = each.value
        row = each.value.row
        identity = (pk, each.line, row.source_id, row.fingerprint)
        asked_at = row.asked_at and connection.ops.adapt_datetimefield_value(row.asked_at)
        queries.append(
            (*identity, _json(row.metadata), admitted.language, _json(admitted.redacted), asked_at)
        )
        revisions.append((revision, pk, history, *_revision_values(row.content)))
        if admitted.original:
            originals[pk] = admitted.original
        if admitted.findings:
            findings += [(pk, revision, *finding) for finding in admitted.findings]
        if admitted.dropped:
            drops.append(Drop(query_id=pk, reason=admitted.dropped))
    insert(Query, _QUERY_FIELDS, queries, project_id=project, source_file_id=source.pk)
    insert(Revision, _REVISION_FIELDS, revisions, origin=_FILE)
    # Set last: while a foreign key points to a row that is not there yet, each insert makes SQLite
    # scan the tables that could hold it.
    first = Revision.objects.filter(query=OuterRef("pk"), number=1).order_by().values("pk")
    Query.objects.filter(pk__in=among(list(ids))).update(revision=Subquery(first))
    add_originals(project, originals)
    insert(Finding, ["query", "revision", "name", "words"], findings, project_id=project)
    apply_drops(drops)
    return ids


def add_originals(project_id: int, originals: Mapping[int, dict[str, Any]]) -> None:
    """`originals` has the unredacted fields of each query, by its id."""
    histories = [fields.get("history", []) for fields in originals.values()]
    history_ids = store_histories(project_id, histories)
    rows = []
    for (pk, fields), history in zip(originals.items(), history_ids, strict=True):
        others = {name: value for name, value in fields.items() if name != "history"}
        rows.append((pk, history, _json(others)))
    insert(Original, ["query", "stored_history", "content"], rows)


def _revision_values(content: ItemContent) -> list[Any]:
    """For `_REVISION_FIELDS`, after the three ids."""
    return [
        copy_key(content.question),
        _FILE if content.category else "",
        _FILE if content.reference else "",
        _FILE if content.criteria else "",
        *_strings_of(content),
        *map(_json, _json_values_of(content)),
    ]


def _json(value: object) -> str:
    """Of a list or a dict. Most are empty, and need no encoder."""
    if value:
        return json.dumps(value, ensure_ascii=False)
    return "[]" if isinstance(value, list) else "{}"


KIND = JobKind(
    "ingest",
    _("Ingest"),
    work,
    summary=_(
        "Rows read: %(read)d. Added %(added)d, known %(known)d, rejected %(rejected)d. "
        "Of the added: redacted %(redacted)d, flagged %(flagged)d, screened out %(screened)d."
    ),
    phases={"reading": _("Reading %(subject)s")},
    after=release_uploads,
)
