"""Having a local model answer chunks of calls."""

from collections.abc import Iterable, Iterator

from benchwright.chunks import chunked
from benchwright.jobs.chunks import ChunkWork, Feed, Piece
from benchwright.llm import local
from curation.inference.calls import Call, calls_in, store_replies

# Prompts are sorted by length within this many, so that little of a batch is padding.
_WINDOW = 2000
_CALLS_IN_A_CHUNK = 2 * local.BATCH_PROMPTS


def of_like_length(calls: Iterable[Call]) -> Iterator[list[Call]]:
    for window in chunked(calls, _WINDOW):
        yield from chunked(
            sorted(window, key=lambda call: call.estimated_tokens), _CALLS_IN_A_CHUNK
        )


class Generation(ChunkWork):
    kind = "generate"

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._loaded: dict[tuple[str, int], local.LocalModel] = {}

    def do(self, piece: Piece) -> None:
        calls = calls_in(piece, self.feed.job)
        while calls:
            calls = self._answer(calls)
        with self.feed.finish(piece, len(piece.payload["calls"])):
            pass

    def _answer(self, calls: list[Call]) -> list[Call]:
        """Make the calls, and return the follow-ups that their replies need."""
        settings = calls[0].model.local, calls[0].model.max_tokens
        if settings not in self._loaded:
            # One at a time: a helper may go on with the panel's next model.
            self._loaded.clear()
            self._loaded[settings] = local.LocalModel(*settings)
        follow_ups: list[Call] = []
        for batch in self._loaded[settings].answer([call.chat_request for call in calls]):
            replies = [(calls[at], calls[at].checked(reply)) for at, reply in batch.items()]
            store_replies(self.feed.job, replies)
            again = [call.follow_up(reply.status) for call, reply in replies]
            follow_ups += filter(None, again)
            self.feed.report(again.count(None))
        return follow_ups
