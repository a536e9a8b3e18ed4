"""The job that follows a change to the library: it embeds the new passages."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotation.models import Document, Passage
from benchwright.chunks import chunked
from benchwright.embedding import encoder
from benchwright.errors import Refused
from benchwright.jobs.chunks import ChunkWork, Piece
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.jobs.spreading import spread
from benchwright.models import Job, Project
from benchwright.notices import Notice, sentences
from curation import vectors

_AT_ONCE = 200


def _unembedded(project: Project) -> QuerySet[Document]:
    return project.documents.exclude(embedded_with=settings.EMBEDDING_MODEL)


def _work(lease: Lease) -> dict[str, Any]:
    waiting = Passage.objects.filter(document__in=_unembedded(lease.project))
    ids = list(waiting.values_list("pk", flat=True))
    try:
        if ids:
            vectors.load_encoder(lease)
    except Refused as refusal:
        lease.warn(sentences(str(refusal), Notice("The library is searched by words alone.")))
        return {"embedded": 0}
    lease.begin("embedding", total=len(ids))
    pieces = (
        Piece({"model": settings.EMBEDDING_MODEL, "passages": chunk}, chunk)
        for chunk in chunked(ids, _AT_ONCE)
    )
    for chunk, _result in spread(lease, PassageEmbedding, pieces):
        with lease.commit(advance=len(chunk)):
            # A document's passages have ids in a run, and a replaced one's are newer than these.
            touched = Passage.objects.filter(pk__in=chunk).values("document")
            finished = Document.objects.filter(pk__in=touched).exclude(passages__gt=chunk[-1])
            finished.update(embedded_with=settings.EMBEDDING_MODEL)
    return {"embedded": len(ids)}


class PassageEmbedding(ChunkWork):
    kind = "embed-passages"

    def do(self, piece: Piece) -> None:
        wanted = Passage.objects.filter(pk__in=piece.payload["passages"])
        rows = list(wanted.values_list("pk", "document__name", "text"))
        texts = [f"{name} {text}" for _pk, name, text in rows]
        found = encoder(piece.payload["model"]).encode(texts)
        passages = [
            Passage(pk=row[0], vector=vector.astype(vectors.STORED_AS).tobytes())
            for row, vector in zip(rows, found, strict=True)
        ]
        with self.feed.finish(piece):
            Passage.objects.bulk_update(passages, ["vector"], batch_size=100)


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
