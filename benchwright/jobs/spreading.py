"""The holder's side of chunks: offering them, taking them back, and gathering their results."""

import json
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from benchwright.database import backend
from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.jobs import delivery
from benchwright.jobs.chunks import ChunkWork, Feed, Piece, channel_of
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JOB_KINDS
from benchwright.models import Chunk, ChunkState, Job, Worker

# Enough to keep a helper busy while the holder does a chunk of its own.
_OFFERED_PER_HELPER = 3
# A helper wakes the holder when it is done. This is for one that has died.
_WAIT_SECONDS = 1
_LOOK_SECONDS = 0.2


def spread(
    lease: Lease, work: type[ChunkWork], pieces: Iterable[Piece]
) -> Iterator[tuple[Any, Any]]:
    """Have the pieces done, and yield each one's context and result, in their order.

    They are read only as they are needed. One with no payload needs no work.
    """
    order: deque[Piece] = deque()

    def noted() -> Iterator[Piece]:
        for piece in pieces:
            order.append(piece)
            yield piece

    results: dict[Piece, Any] = {}
    with holding(lease, work.kind, {"": noted()}) as feed:
        own = work(feed)
        has_more = True
        while has_more:
            piece = feed.take()
            if piece:
                own.do(piece)
            else:
                has_more = feed.wait()
            results.update(feed.gather())
            while order and order[0] in results:
                first = order.popleft()
                yield first.context, results.pop(first)


@contextmanager
def holding(
    lease: Lease, kind: str, lanes: Mapping[str, Iterator[Piece]], *, counts: bool = False
) -> Iterator["HolderFeed"]:
    """With `counts`, a helper's result is a number that is added to the job's progress."""
    with backend.listening(channel_of(lease.job)):
        feed = HolderFeed(lease, kind, lanes, counts)
        try:
            yield feed
        except (Refused, KeyboardInterrupt):
            # At once: the job may go on without this work, or wait for its helpers.
            feed.withdraw()
            raise


def wait_for_helpers(job: Job) -> None:
    """Until those that were stopped have let go, and so have no call in flight."""
    while job.chunks.filter(state=ChunkState.STOPPED).held().exists():
        time.sleep(_LOOK_SECONDS)


def clear_leftovers(lease: Lease) -> None:
    """Before a job is planned again, its helpers finish the chunks of the last holder."""
    chunks = lease.job.chunks.all()
    while chunks.all().exists():
        with lease.commit(lock=lock_curating):
            chunks.delete_unheld()
        time.sleep(_LOOK_SECONDS)


class HolderFeed(Feed):
    """A chunk has a row only while it is on offer, or with a helper."""

    is_holder = True

    def __init__(
        self, lease: Lease, kind: str, lanes: Mapping[str, Iterator[Piece]], counts: bool
    ) -> None:
        self.job = lease.job
        self._lease = lease
        self._kind = kind
        self._counts = counts
        self._queue = JOB_KINDS[self.job.stage].queue
        self._names = list(lanes)
        # Those that may have more pieces.
        self._lanes = dict(lanes)
        self._offered: dict[int, Piece] = {}
        self._results: dict[Piece, Any] = {}
        self._looked_at = 0.0

    def lanes(self) -> list[str]:
        return self._names

    def take(self, lane: str = "") -> Piece | None:
        piece = self._take_back(lane) or self._next(lane)
        if piece:
            self._look()
        return piece

    def wait(self) -> bool:
        self._look()
        if self._offered and not self._results:
            backend.sleep(_WAIT_SECONDS)
            self._lease.renew()
            self._look()
        return bool(self._offered or self._lanes)

    @contextmanager
    def finish(self, piece: Piece, result: Any = None) -> Iterator[None]:
        with self._lease.commit(lock=lock_curating):
            yield
        if not self._counts:
            self._results[piece] = result

    def report(self, done: int) -> None:
        self._lease.count(done)
        if time.monotonic() - self._looked_at > _LOOK_SECONDS:
            self._look()

    def gather(self) -> dict[Piece, Any]:
        """The results that have come since the last call."""
        results = self._results
        self._results = {}
        return results

    def leave_to_holder(self, piece: Piece) -> bool:
        return False

    def stop(self) -> None:
        self._lease.begin("stopping")
        self.withdraw()

    def withdraw(self) -> None:
        """Offer nothing more, and stop the helpers."""
        self._lanes.clear()
        self._offered.clear()
        with self._lease.commit(lock=lock_curating):
            self.job.chunks.all().withdraw()

    def give_up(self, lane: str, why: Exception) -> None:
        self._lanes.pop(lane, None)
        chunks = self.job.chunks.filter(lane=lane)
        with self._lease.commit(lock=lock_curating):
            for pk in chunks.values_list("pk", flat=True):
                self._offered.pop(pk, None)
            chunks.withdraw()

    def _next(self, lane: str) -> Piece | None:
        """None also for a piece that needs no work, so that a run of those is not read ahead."""
        piece = next(self._lanes[lane], None) if lane in self._lanes else None
        if piece is None:
            self._lanes.pop(lane, None)
        elif piece.payload is None:
            self._results[piece] = None
            return None
        return piece

    def _take_back(self, lane: str) -> Piece | None:
        """The oldest that no living helper has."""
        if not self._offered:
            return None
        abandoned = Q(state=ChunkState.TAKEN, lease_ends_at__lte=timezone.now())
        unheld = Q(state__in=[ChunkState.WAITING, ChunkState.RETURNED]) | abandoned
        free = self.job.chunks.filter(unheld, lane=lane, pk__in=self._offered)
        for pk, state in free.values_list("pk", "state"):
            # The row count says whether a helper came between.
            deleted, _by_table = free.filter(pk=pk, state=state).delete()
            if deleted:
                piece = self._offered.pop(pk)
                piece.was_begun = state != ChunkState.WAITING
                return piece
        return None

    def _look(self) -> None:
        """Collect what the helpers have finished, and offer them more."""
        self._looked_at = time.monotonic()
        if self._offered:
            done = self.job.chunks.filter(pk__in=self._offered, state=ChunkState.DONE)
            results = dict(done.values_list("pk", "result"))
            for pk, result in results.items():
                self._results[self._offered.pop(pk)] = json.loads(result)
            if results:
                done.filter(pk__in=results).delete()
                if self._counts:
                    self._lease.count(sum(self.gather().values()))
        helpers = self._count_helpers() if self._lanes else 0
        for lane in list(self._lanes) if helpers else []:
            waiting = self.job.chunks.filter(lane=lane, state=ChunkState.WAITING).count()
            lacking = range(_OFFERED_PER_HELPER * helpers - waiting)
            pieces = [piece for _each in lacking if (piece := self._next(lane))]
            if pieces:
                self._offer(lane, pieces)

    def _count_helpers(self) -> int:
        if not settings.BROKER_URL:
            return 0
        others = Worker.objects.alive().exclude(name=Worker.name_here())
        return sum(self._queue in queues for queues in others.values_list("queues", flat=True))

    def _offer(self, lane: str, pieces: list[Piece]) -> None:
        payloads = (json.dumps(piece.payload, ensure_ascii=False) for piece in pieces)
        chunks = [Chunk(job=self.job, kind=self._kind, lane=lane, payload=p) for p in payloads]
        with self._lease.commit(lock=lock_curating):
            for chunk in Chunk.objects.bulk_create(chunks):
                delivery.announce_chunk(chunk, self._queue)
        self._offered.update(zip((chunk.pk for chunk in chunks), pieces, strict=True))
