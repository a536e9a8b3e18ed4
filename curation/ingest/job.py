import json
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext_lazy as _

from benchwright.bulk import insert
from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from curation.ingest.intake import Admitted, Intake
from curation.ingest.parsing import LogOptions, read_queries
from curation.models import Drop, Finding, Origin, Original, Query, Revision, Source, SourceKind
from curation.queries.drops import apply_drops
from curation.readers import Parsed, Reading
from curation.sources.importing import Importer, Saved, import_files
from curation.sources.uploads import release_uploads


def work(lease: Lease) -> dict[str, Any]:
    counts = lease.job.checkpoint
    counts.update({"redacted": 0, "flagged": 0, "screened": 0, **counts})

    def save(source: Source, rows: list[Parsed[Admitted]]) -> Saved:
        known = known_fingerprints(lease.project, [each.value.row.fingerprint for each in rows])
        new = [each for each in rows if each.value.row.fingerprint not in known]
        _add(source, new)
        for name, count in tally([each.value for each in new]).items():
            counts[name] += count
        return Saved(len(new))

    importer = Importer(SourceKind.QUERIES, log_reader(lease.project, lease.options["how"]), save)
    result = {**import_files(lease, importer, lease.options["limit"]), **counts}
    if result["screened"] == result["added"] > 0:
        lease.warn("Every new row was screened out; check the column and the project's rules.")
    return result


def log_reader(
    project: Project, how: Mapping[str, Any]
) -> Callable[[IO[bytes], str], Reading[Admitted]]:
    intake, options = Intake(project), LogOptions(**how)
    return lambda file, name: read_queries(file, name, options, intake.admit)


def known_fingerprints(project: Project, fingerprints: Sequence[str]) -> set[str]:
    queries = project.queries.order_by().values_list("fingerprint", flat=True)
    return {
        known for chunk in chunked(fingerprints) for known in queries.filter(fingerprint__in=chunk)
    }


def tally(rows: Sequence[Admitted]) -> dict[str, int]:
    return {
        "redacted": sum(1 for row in rows if row.redacted),
        "flagged": sum(1 for row in rows if row.findings),
        "screened": sum(1 for row in rows if row.dropped),
    }


def _add(source: Source, parsed: list[Parsed[Admitted]]) -> None:
    if not parsed:
        return
    admitted = [each.value for each in parsed]
    ids = insert(
        Query,
        ["line", "source_id", "fingerprint", "metadata", "language", "redacted"],
        [
            (
                p.line,
                a.row.source_id,
                a.row.fingerprint,
                _json(a.row.metadata),
                a.language,
                _json(a.redacted),
            )
            for p, a in zip(parsed, admitted, strict=True)
        ],
        project_id=source.project_id,
        source_file_id=source.pk,
    )
    file = Origin.FILE.value
    revisions = insert(
        Revision,
        [
            "query",
            "question",
            "category",
            "subcategory",
            "category_origin",
            "reference",
            "reference_origin",
            "evidences",
        ],
        [
            (
                pk,
                r.question,
                r.category,
                r.subcategory,
                r.category and file,
                r.reference,
                r.reference and file,
                _json(r.evidences),
            )
            for pk, r in zip(ids, (each.row for each in admitted), strict=True)
        ],
        origin=file,
    )
    first = Revision.objects.filter(query=OuterRef("pk"), number=1).values("pk")
    added = Query.objects.filter(source_file=source, pk__range=(ids[0], ids[-1]))
    added.update(revision=Subquery(first))

    rows = list(zip(ids, revisions, admitted, strict=True))
    insert(
        Original,
        ["query", "content"],
        [(pk, _json(a.original)) for pk, _r, a in rows if a.original],
    )
    findings = [(pk, revision, *finding) for pk, revision, a in rows for finding in a.findings]
    insert(Finding, ["query", "revision", "name", "words"], findings, project_id=source.project_id)
    apply_drops([Drop(query_id=pk, reason=a.dropped) for pk, _r, a in rows if a.dropped])


def _json(value: object) -> str:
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
