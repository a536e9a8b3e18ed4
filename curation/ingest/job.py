"""The ingest job: read logs, and insert their new rows in bulk."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext_lazy as _

from benchwright.database.bulk import among, insert, next_ids
from benchwright.items.content import FIELDS, ItemContent, is_string
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from benchwright.notices import Notice, labelled, with_full_stop
from benchwright.text import copy_key
from curation.ingest.intake import AdmittedRow, Intake
from curation.ingest.parsing import LogOptions, read_queries
from curation.models import Drop, Finding, Origin, Original, Query, Revision, Source, SourceKind
from curation.queries.drops import apply_drops
from curation.readers import Parsed, Reading
from curation.sources.importing import Importer, Saved, import_files
from curation.sources.uploads import release_uploads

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
    counts = lease.job.checkpoint
    counts.update({"redacted": 0, "flagged": 0, "screened": 0, **counts})

    def save(source: Source, rows: list[Parsed[AdmittedRow]]) -> Saved:
        known = known_fingerprints(lease.project, [each.value.row.fingerprint for each in rows])
        new = [each for each in rows if each.value.row.fingerprint not in known]
        if new and all(each.value.row.content.question.strip().isdecimal() for each in new):
            lease.warn(
                Notice(
                    "The questions in %(name)s are bare numbers; check the column.",
                    name=source.name,
                )
            )
        for note in dict.fromkeys(note for each in new for note in each.value.row.notes):
            lease.warn(labelled(source.name, with_full_stop(note)))
        add_rows(source, new)
        for name, count in tally([each.value for each in new]).items():
            counts[name] += count
        return Saved(len(new))

    importer = Importer(SourceKind.QUERIES, log_reader(lease.project, lease.options["how"]), save)
    result = {**import_files(lease, importer, lease.options["limit"]), **counts}
    if result["screened"] == result["added"] > 0:
        lease.warn(
            Notice("Every new row was screened out; check the column and the project's rules.")
        )
    return result


def log_reader(
    project: Project, how: Mapping[str, Any]
) -> Callable[[IO[bytes], str], Reading[AdmittedRow]]:
    intake = Intake(project)
    options = LogOptions(**how)
    return lambda file, name: read_queries(file, name, options, intake.admit)


def known_fingerprints(project: Project, fingerprints: Sequence[str]) -> set[str]:
    queries = project.queries.order_by().values_list("fingerprint", flat=True)
    return set(queries.filter(fingerprint__in=among(fingerprints)))


def tally(rows: Sequence[AdmittedRow]) -> dict[str, int]:
    return {
        "redacted": sum(1 for row in rows if row.redacted),
        "flagged": sum(1 for row in rows if row.findings),
        "screened": sum(1 for row in rows if row.dropped),
    }


def add_rows(source: Source, parsed: list[Parsed[AdmittedRow]]) -> None:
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
