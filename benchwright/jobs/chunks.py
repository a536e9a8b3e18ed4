"""Work that any worker can do a piece of.

A job's holder cuts slow work into chunks. It does them itself, one after another, and offers the
next few to other workers, its *helpers*. Both run the same `ChunkWork`, from a `Feed` of their own.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

from benchwright.models import Job


@dataclass(eq=False)
class Piece:
    """A chunk in a process's hands."""

    # JSON. It must say all that the result depends on, as a helper may have other settings.
    payload: Any
    # For the holder's own use with the result. No helper sees it.
    context: Any = None
    # Whether a helper began it, and gave it up or died.
    was_begun: bool = False
    # Its `Chunk`, if it was offered.
    id: int = 0


class Feed(ABC):
    """Where one process gets a job's chunks of one kind."""

    job: Job
    is_holder: bool

    @abstractmethod
    def lanes(self) -> list[str]:
        """Those that may have a chunk. A lane goes at its own pace, as one model's calls do."""

    @abstractmethod
    def take(self, lane: str = "") -> Piece | None:
        """None if there is none just now."""

    @abstractmethod
    def wait(self) -> bool:
        """For a process that has nothing to do. False if nothing more will come."""

    @abstractmethod
    def finish(self, piece: Piece, result: Any = None) -> AbstractContextManager[None]:
        """The transaction that stores what a chunk has made. Raises `LeaseLost`.

        `result` is JSON for the holder. It is read at the end, so it can be filled in inside.
        """

    @abstractmethod
    def report(self, done: int) -> None:
        """Progress within a chunk. Raises `LeaseLost` if the work is no longer wanted."""

    @abstractmethod
    def give_up(self, lane: str, why: Exception) -> None:
        """The holder leaves the rest of the lane undone. A helper raises `why`."""

    @abstractmethod
    def leave_to_holder(self, piece: Piece) -> bool:
        """In place of `finish`, where the fault may be this machine's. False for the holder."""

    @abstractmethod
    def stop(self) -> None:
        """It has met an error, and will raise that once it has tidied up."""


class ChunkWork(ABC):
    """It lasts from a process's first chunk to its last, so it can keep a model loaded.

    It stores what it makes, so that a job which is taken over finds that much done. Whatever a
    helper raises, the chunk goes back to the holder, which meets the error itself or succeeds.
    """

    kind: ClassVar[str]

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.project = feed.job.project

    @abstractmethod
    def do(self, piece: Piece) -> None:
        """It ends with `self.feed.finish`."""

    def run(self) -> None:
        """Until there are no more chunks."""
        while True:
            piece = self.feed.take()
            if piece:
                self.do(piece)
            elif not self.feed.wait():
                return


CHUNK_WORK: dict[str, type[ChunkWork]] = {}


def register(*kinds: type[ChunkWork]) -> None:
    CHUNK_WORK.update((work.kind, work) for work in kinds)


def channel_of(job: Job) -> str:
    """On which helpers wake its holder."""
    return f"benchwright_job_{job.pk}"
