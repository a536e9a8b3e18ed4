from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext_lazy as _

from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from curation.ingest.parsing import QueryRow, read_queries
from curation.models import Origin, Query, Revision, Source, SourceKind
from curation.readers import Parsed
from curation.sources.importing import Importer, Saved, import_files


def work(lease: Lease) -> dict[str, Any]:
    options = lease.options
    read = partial(read_queries, column=options["column"], encoding=options["encoding"])
    return import_files(lease, Importer(SourceKind.QUERIES, read, _save), options["limit"])


def known_fingerprints(project: Project, fingerprints: Sequence[str]) -> set[str]:
    rows = project.queries.filter(fingerprint__in=fingerprints).order_by()
    return set(rows.values_list("fingerprint", flat=True))


def _save(source: Source, rows: list[Parsed[QueryRow]]) -> Saved:
    known = known_fingerprints(source.project, [row.value.fingerprint for row in rows])
    new = [row for row in rows if row.value.fingerprint not in known]
    queries = Query.objects.bulk_create(
        Query(
            project_id=source.project_id,
            source_file_id=source.pk,
            line=row.line,
            source_id=row.value.source_id,
            fingerprint=row.value.fingerprint,
            metadata=row.value.metadata,
        )
        for row in new
    )
    Revision.objects.bulk_create(
        _first_revision(query, row.value) for query, row in zip(queries, new, strict=True)
    )
    first = Revision.objects.filter(query=OuterRef("pk"), number=1).values("pk")
    Query.objects.filter(pk__in=[query.pk for query in queries]).update(revision=Subquery(first))
    return Saved(len(new))


def _first_revision(query: Query, row: QueryRow) -> Revision:
    return Revision(
        query_id=query.pk,
        origin=Origin.FILE,
        question=row.question,
        category=row.category,
        subcategory=row.subcategory,
        category_origin=Origin.FILE if row.category else "",
        reference=row.reference,
        reference_origin=Origin.FILE if row.reference else "",
        evidences=row.evidences,
    )


KIND = JobKind(
    "ingest",
    _("Ingest"),
    work,
    summary=_("Rows read: %(read)d. Added %(added)d, known %(known)d, rejected %(rejected)d."),
    phases={"reading": _("Reading %(subject)s")},
)
