"""A worker's side of chunks: doing them for a job that another process holds."""

import json
import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone

from benchwright.database import backend
from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.jobs.chunks import CHUNK_WORK, Feed, Piece, channel_of
from benchwright.jobs.lease import LEASE, LeaseLost, heartbeat
from benchwright.models import Chunk, ChunkState, Job

# How long a helper with nothing to do keeps its model loaded.
_LINGER_SECONDS = 3
_LOOK_SECONDS = 0.5

logger = logging.getLogger(__name__)

# By job and kind: the feeds that this process is working from.
_feeds: dict[tuple[int, str], "HelperFeed"] = {}
# The leases of the jobs whose chunks this process could not do, as when it lacks a key.
_given_up: deque[str] = deque(maxlen=1000)


def help_with(job_id: int, kind: str) -> None:
    """Do such chunks of the job for as long as there are some."""
    feed = _feeds.get((job_id, kind))
    if feed:
        feed.offered.set()
        return
    waiting = Chunk.objects.filter(job=job_id, kind=kind, state=ChunkState.WAITING)
    job = Job.objects.filter(pk__in=waiting.values("job")).select_related("project").first()
    if job is None or job.lease in _given_up:
        return
    feed = HelperFeed(job, kind)
    if _feeds.setdefault((job_id, kind), feed) is not feed:
        return
    facts = {"job": job_id, "kind": kind}
    logger.info("job.helping", extra={"facts": facts})
    try:
        with heartbeat(feed.renew):
            CHUNK_WORK[kind](feed).run()
    except LeaseLost:
        pass
    except Exception as error:
        _given_up.append(job.lease)
        level = logging.WARNING if isinstance(error, Refused) else logging.ERROR
        logger.log(level, "job.not_helping", exc_info=True, extra={"facts": facts})
    finally:
        del _feeds[job_id, kind]
        feed.let_go()


class HelperFeed(Feed):
    is_holder = False

    def __init__(self, job: Job, kind: str) -> None:
        self.job = job
        # Set by the message of a new chunk.
        self.offered = threading.Event()
        self._name = secrets.token_hex(16)
        self._waiting = job.chunks.filter(kind=kind, state=ChunkState.WAITING)
        self._own = job.chunks.filter(helper=self._name)
        self._busy_at = time.monotonic()
        self._checked_at = time.monotonic()
        self._holds = 0

    def lanes(self) -> list[str]:
        self.offered.clear()
        return list(dict.fromkeys(self._waiting.values_list("lane", flat=True)))

    def take(self, lane: str = "") -> Piece | None:
        self.offered.clear()
        for pk in self._waiting.filter(lane=lane).values_list("pk", flat=True):
            taken = {"state": ChunkState.TAKEN, "lease_ends_at": timezone.now() + LEASE}
            # The row count says who won.
            if self._waiting.filter(pk=pk).update(helper=self._name, **taken):
                payload = self._own.filter(pk=pk).values_list("payload", flat=True).first()
                if not payload:
                    raise LeaseLost
                self._holds += 1
                return Piece(json.loads(payload), id=pk)
        return None

    def wait(self) -> bool:
        self.offered.wait(_LOOK_SECONDS)
        return time.monotonic() - self._busy_at < _LINGER_SECONDS

    @contextmanager
    def finish(self, piece: Piece, result: Any = None) -> Iterator[None]:
        with transaction.atomic():
            lock_curating(self.job.project)
            held = self._own.filter(pk=piece.id, state=ChunkState.TAKEN)
            if not held.exists():
                raise LeaseLost
            yield
            if not held.update(state=ChunkState.DONE, payload="", result=json.dumps(result)):
                raise LeaseLost
            backend.wake(channel_of(self.job))
        self._holds -= 1
        self._busy_at = time.monotonic()

    def report(self, done: int) -> None:
        if time.monotonic() - self._checked_at > _LOOK_SECONDS:
            self._checked_at = time.monotonic()
            if self._own.filter(state=ChunkState.TAKEN).count() < self._holds:
                raise LeaseLost

    def give_up(self, lane: str, why: Exception) -> None:
        raise why

    def leave_to_holder(self, piece: Piece) -> bool:
        self._own.filter(pk=piece.id, state=ChunkState.TAKEN).update(state=ChunkState.RETURNED)
        backend.wake(channel_of(self.job))
        self._holds -= 1
        return True

    def stop(self) -> None:
        """Its chunks go back in `let_go`, when the replies that they have had are stored."""

    def renew(self) -> None:
        self._own.update(lease_ends_at=timezone.now() + LEASE)

    def let_go(self) -> None:
        self._own.filter(state=ChunkState.TAKEN).update(state=ChunkState.RETURNED)
        self._own.filter(state=ChunkState.STOPPED).delete()
        backend.wake(channel_of(self.job))
