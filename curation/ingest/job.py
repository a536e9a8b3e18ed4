"""The ingest job: read logs, and insert their new rows in bulk."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import IO, Any

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext_lazy as _

from benchwright.database.bulk import among, insert, next_ids
from benchwright.items.content import FIELDS, LABEL_FIELDS, ItemContent, is_string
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
from curation.ingest.parsing import LogOptions, QueryRow, read_queries
from curation.models import Drop, Finding, Origin, Original, Query, Revision, Source, SourceKind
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
]
_STRING_FIELDS = [name for name in FIELDS if is_string(name)]
_JSON_FIELDS = [name for name in FIELDS if not is_string(name)]
_REVISION_FIELDS = [
    *("id", "query", "copy_key", "category_origin", "reference_origin"),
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
        known = known_fingerprints(project, [each.value.row for each in rows])
        new = [each for each in rows if not is_known(each.value.row, known)]
        if sum(each.value.row.fingerprint not in known for each in rows) > len(new):
            lease.warn(_read_before_warning(source.name))
        if new and all(each.value.row.content.question.strip().isdecimal() for each in new):
            lease.warn(
                Notice(
                    "The questions in %(name)s are bare numbers; check the column.",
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
    options = LogOptions(**how)
    earlier = _earlier_mappings(project, options)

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


def known_fingerprints(project: Project, rows: Sequence[QueryRow]) -> set[str]:
    fingerprints = [row.fingerprint for row in rows]
    fingerprints += [other for row in rows for other in row.other_fingerprints]
    queries = project.queries.order_by().values_list("fingerprint", flat=True)
    return set(queries.filter(fingerprint__in=among(fingerprints)))


def is_known(row: QueryRow, known: set[str]) -> bool:
    return row.fingerprint in known or not known.isdisjoint(row.other_fingerprints)


def _earlier_mappings(project: Project, options: LogOptions) -> list[LogOptions]:
    """The options, with each other mapping of columns that the project's logs were read by."""
    logs = project.sources.filter(job__stage=KIND.name, added__gt=0, undone_at=None)
    found = []
    for job_options in logs.values_list("job__options", flat=True):
        used = LogOptions(**job_options["how"])
        other = replace(options, columns=used.columns, kind=used.kind)
        if other != options and other not in found:
            found.append(other)
    return found


def _logs_with_one_label(lease: Lease) -> list[str]:
    with from_storage(lease.options["files"]) as uploads:
        return logs_with_one_label(lease.project, uploads, lease.options["how"])


def _read_before_warning(name: str) -> str:
    return Notice(
        "Rows of %(name)s were imported before with other columns, and stay as they are. To read "
        "them in the new way, undo that import first. To change only their categories, map the "
        "log's labels.",
        name=name,
    )


def _map_labels(project: Project, ids: Sequence[int], rows: list[Parsed[AdmittedRow]]) -> None:
    by_label = defaultdict(list)
    mappings = mappings_in_force(project)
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
    queries = []
    revisions = []
    originals = []
    findings = []
    drops = []
    for pk, revision, each in zip(ids, revision_ids, parsed, strict=True):
        admitted = each.value
        row = each.value.row
        identity = (pk, each.line, row.source_id, row.fingerprint)
        queries.append(
            (*identity, _json(row.metadata), admitted.language, _json(admitted.redacted))
        )
        revisions.append((revision, pk, *_revision_values(row.content)))
        if admitted.original:
            originals.append((pk, _json(admitted.original)))
        if admitted.findings:
            findings += [(pk, revision, *finding) for finding in admitted.findings]
        if admitted.dropped:
            drops.append(Drop(query_id=pk, reason=admitted.dropped))
    project = source.project_id
    insert(Query, _QUERY_FIELDS, queries, project_id=project, source_file_id=source.pk)
    insert(Revision, _REVISION_FIELDS, revisions, origin=_FILE)
    # Set last: while a foreign key points to a row that is not there yet, each insert makes SQLite
    # scan the tables that could hold it.
    first = Revision.objects.filter(query=OuterRef("pk"), number=1).order_by().values("pk")
    Query.objects.filter(pk__in=among(list(ids))).update(revision=Subquery(first))
    insert(Original, ["query", "content"], originals)
    insert(Finding, ["query", "revision", "name", "words"], findings, project_id=project)
    apply_drops(drops)
    return ids


def _revision_values(content: ItemContent) -> list[Any]:
    """For `_REVISION_FIELDS`, after the two ids."""
    return [
        copy_key(content.question),
        _FILE if content.category else "",
        _FILE if content.reference else "",
        *[getattr(content, name) for name in _STRING_FIELDS],
        *[_json(getattr(content, name)) for name in _JSON_FIELDS],
    ]


def _json(value: object) -> str:
    # Most values are an empty list or dict, for which `str` gives the same and is faster.
    return json.dumps(value, ensure_ascii=False) if value else str(value)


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
