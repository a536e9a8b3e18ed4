"""Having the NLI model read claims: in an audit, and in a job for what people have just typed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from annotation.checks import readings
from annotation.checks.runner import CheckRunner, in_scope
from annotation.models import ClaimReading
from benchwright.chunks import chunked
from benchwright.entailment import Pair
from benchwright.errors import Refused
from benchwright.jobs.chunks import ChunkWork, Piece
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.jobs.spreading import spread
from benchwright.models import Job, JobState
from benchwright.notices import Notice, sentences
from curation.models import Query
from curation.queries.ordering import in_chunks

PHASES = {"loading": _("Loading %(subject)s"), "reading": _("Reading the claims")}

# Enough to fill batches of equal length, and few enough that an editor's turn comes soon.
_AT_ONCE = 50


def read_claims(lease: Lease, ids: Sequence[int]) -> None:
    """Store a reading of each claim of these queries. Without the model, only warn."""
    if not settings.NLI_MODEL:
        lease.warn(Notice("No NLI model is set, so only rules compared references and quotes."))
        return
    lease.begin("reading", total=len(ids))
    seen: set[str] = set()
    _read(lease, (piece for chunk in in_chunks(ids) for piece in _pieces_for(lease, chunk, seen)))


def _pieces_for(lease: Lease, queries: list[Query], seen: set[str]) -> Iterator[Piece]:
    """`seen` has the keys of the pairs in earlier pieces, which may not be stored yet."""
    claims = (claim for query in queries for claim in readings.claims_of(query.current.content))
    by_key = {readings.key_of(claim.pair): claim.pair for claim in claims}
    pieces = _as_pieces(lease, {pair for key, pair in by_key.items() if key not in seen})
    seen.update(by_key)
    # The progress counts queries, so each piece stands for a share of them.
    left = len(queries)
    for piece in pieces:
        piece.context = len(queries) // len(pieces)
        left -= piece.context
        yield piece
    yield Piece(None, left)


def _as_pieces(lease: Lease, pairs: set[Pair]) -> list[Piece]:
    """Of those that have no reading yet."""
    unread = pairs - readings.stored_readings(lease.project, pairs).keys()
    by_length = sorted(unread, key=lambda pair: (len("".join(pair)), pair))
    keyed = ([readings.key_of(pair), *pair] for pair in by_length)
    return [
        Piece({"model": settings.NLI_MODEL, "pairs": part}, 0) for part in chunked(keyed, _AT_ONCE)
    ]


def _read(lease: Lease, pieces: Iterable[Piece]) -> bool:
    """False if the model cannot be had."""
    try:
        for count, _result in spread(lease, ClaimReader, pieces):
            lease.count(count)
    except Refused as refusal:
        lease.warn(sentences(str(refusal), Notice("Only rules compared references and quotes.")))
        return False
    return True


class ClaimReader(ChunkWork):
    kind = "entail"

    def do(self, piece: Piece) -> None:
        # Imported here, so that other commands do not load NumPy.
        from benchwright.entailment.model import nli_model

        pairs = {key: Pair(*texts) for key, *texts in piece.payload["pairs"]}
        found = nli_model(piece.payload["model"]).read(list(pairs.values()))
        rows = [
            ClaimReading(project=self.project, key=key, **entailment._asdict())
            for key, entailment in zip(pairs, found, strict=True)
        ]
        with self.feed.finish(piece):
            ClaimReading.objects.bulk_create(rows, ignore_conflicts=True)


def _work(lease: Lease) -> dict[str, Any]:
    waiting = readings.unread_claims(lease.project)
    count = 0
    lease.begin("reading")
    # The newest first: someone is looking at those.
    while settings.NLI_MODEL and (rows := list(waiting.order_by("-pk")[: _AT_ONCE // 2])):
        if not _read(lease, _as_pieces(lease, {Pair(row.premise, row.claim) for row in rows})):
            break
        with lease.commit(advance=len(rows)):
            waiting.filter(pk__in=[row.pk for row in rows]).delete()
            queries = in_scope(lease.project, {}).filter(pk__in=[row.query_id for row in rows])
            CheckRunner(lease.project).check_again(queries.select_related("revision"))
        count += len(rows)
    if lease.job.warnings or not settings.NLI_MODEL:
        with lease.commit():
            waiting.delete()
    return {"read": count}


def _after(job: Job) -> None:
    """Every pause in typing may start one of these jobs, so only the last is kept."""
    job.project.jobs.filter(pk__lt=job.pk, stage=job.stage, state=JobState.DONE).delete()
    if readings.unread_claims(job.project).exists():
        readings.queue_reading(job.project)


KIND = JobKind(
    readings.JOB,
    _("Read new claims"),
    _work,
    summary=_("Claims read: %(read)d."),
    phases=PHASES,
    after=_after,
    incidental=True,
    queue=Queue.EMBEDDING,
)
