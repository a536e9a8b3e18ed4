"""The job that follows a change to the library: it embeds the new passages."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotation.models import Document, Passage
from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Job, Project
from benchwright.notices import Notice, sentences
from curation import vectors

_AT_ONCE = 500


def _unembedded(project: Project) -> QuerySet[Document]:
    return project.documents.exclude(embedded_with=settings.EMBEDDING_MODEL)


def _work(lease: Lease) -> dict[str, Any]:
    waiting = Passage.objects.filter(document__in=_unembedded(lease.project))
    ids = list(waiting.values_list("pk", flat=True))
    try:
        encoder = vectors.load_encoder(lease) if ids else None
    except Refused as refusal:
        lease.warn(sentences(str(refusal), Notice("The library is searched by words alone.")))
        return {"embedded": 0}
    lease.begin("embedding", total=len(ids))
    for chunk in chunked(ids, _AT_ONCE):
        assert encoder
        rows = list(waiting.filter(pk__in=chunk).values_list("pk", "document__name", "text"))
        found = encoder.encode([f"{name} {text}" for _pk, name, text in rows])
        passages = [
            Passage(pk=row[0], vector=vector.astype(vectors.STORED_AS).tobytes())
            for row, vector in zip(rows, found, strict=True)
        ]
        with lease.commit(advance=len(chunk)):
            Passage.objects.bulk_update(passages, ["vector"], batch_size=100)
            # A document's passages have ids in a run, and a replaced one's are newer than these.
            touched = Passage.objects.filter(pk__in=chunk).values("document")
            finished = Document.objects.filter(pk__in=touched).exclude(passages__gt=chunk[-1])
            finished.update(embedded_with=settings.EMBEDDING_MODEL)
    return {"embedded": len(ids)}


def _after(job: Job) -> None:
    """A document that came while this job ran could not queue another."""
    if not job.warnings and _unembedded(job.project).exists():
        Job.objects.active().get_or_create(
            project=job.project, stage=job.stage, defaults={"options": {}}
        )


KIND = JobKind(
    "library",
    _("Library"),
    _work,
    summary=_("Passages embedded: %(embedded)d."),
    phases=vectors.PHASES,
    after=_after,
    queue=Queue.EMBEDDING,
)
