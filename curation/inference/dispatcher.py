"""Sending calls to several remote models at once, and storing each reply as it arrives."""

import time
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from benchwright.errors import Refused
from benchwright.jobs.chunks import ChunkWork, Feed, Piece
from benchwright.jobs.lease import GRACE
from benchwright.llm.replies import Reply, Status
from benchwright.model_settings.pacing import reserve_call, share_slots
from benchwright.models import LanguageModel
from benchwright.notices import Notice
from curation.inference.budget import Budget
from curation.inference.calls import Call, calls_in, store_replies

if TYPE_CHECKING:
    from benchwright.llm.calling import Caller

# While it waits for replies, a job checks this often whether it was cancelled.
_POLL_SECONDS = 1
# Replies that arrive together share a commit. One each would keep the calls waiting.
_GATHER_SECONDS = 0.04
# How long a model that had no more chunks is not asked about again.
_LOOK_SECONDS = 0.2


class _Queued(NamedTuple):
    call: Call
    piece: Piece


@dataclass
class _ModelQueue:
    caller: "Caller"
    # At first twice the model's concurrency, so that the caller never waits for this thread.
    free_slots: int
    ready: deque[_Queued] = field(default_factory=deque)

    @property
    def can_send(self) -> bool:
        return bool(self.free_slots and self.ready) and not self.caller.outage


class RequestDispatcher(ChunkWork):
    """Each model is a lane. Its chunks overlap, so that one slow call holds up no others."""

    kind = "calls"

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._budget = Budget(feed.job)
        self._queues: dict[str, _ModelQueue] = {}
        self._callers = ExitStack()
        self._in_flight: dict[Future[Reply], _Queued] = {}
        self._unanswered: Counter[Piece] = Counter()
        # Those with a call that failed at no cost.
        self._with_failures: set[Piece] = set()
        self._look_at = 0.0
        self._error: BaseException | None = None
        # By the name of each model that kept failing: the warning.
        self.outages: dict[str, str] = {}

    def run(self) -> None:
        with closing(self._budget), self._callers:
            try:
                while self._step():
                    pass
            except KeyboardInterrupt:
                self._halt()
                self.feed.stop()
                raise
            finally:
                self._shut_down()

    def do(self, piece: Piece) -> None:
        """Queue its calls. `_step` finishes it once they are answered."""
        calls = calls_in(piece, self.feed.job)
        self._unanswered[piece] = len(calls)
        if piece.was_begun:
            self.feed.report(len(piece.payload["calls"]) - len(calls))
        if calls:
            self._queue_of(calls[0].model).ready.extend(_Queued(call, piece) for call in calls)

    def _step(self) -> bool:
        """False when there is nothing more to do."""
        self._take_chunks()
        self._send()
        finished = self._collect()
        if self._error:
            self._await_in_flight()
            raise self._error
        # This also tells a job that is waiting on a slow server that it was cancelled.
        self.feed.report(finished)
        for piece, unanswered in list(self._unanswered.items()):
            if not unanswered:
                del self._unanswered[piece]
                self._finish(piece)
        self._note_outages()
        if self._in_flight or self._unanswered:
            return True
        self._look_at = 0
        return self._take_chunks() or self.feed.wait()

    def _finish(self, piece: Piece) -> None:
        has_failure = piece in self._with_failures
        self._with_failures.discard(piece)
        if not (has_failure and self.feed.leave_to_holder(piece)):
            with self.feed.finish(piece, len(piece.payload["calls"])):
                pass

    def _take_chunks(self) -> bool:
        """For each model that has room for more calls than are queued. Whether it took any."""
        if time.monotonic() < self._look_at:
            return False
        took = False
        for name in self.feed.lanes():
            while self._has_room(name):
                piece = self.feed.take(name)
                if piece is None:
                    self._look_at = time.monotonic() + _LOOK_SECONDS
                    break
                self.do(piece)
                took = True
        return took

    def _has_room(self, name: str) -> bool:
        queue = self._queues.get(name)
        return queue is None or (len(queue.ready) < queue.free_slots and not queue.caller.outage)

    def _queue_of(self, model: LanguageModel) -> _ModelQueue:
        # Imported late: every command loads this module, and few call a model.
        from benchwright.llm.calling import Caller

        if model.name not in self._queues:
            # A budget reserves the cost of one attempt, so a billed one is not repeated.
            pay_once = self._budget.is_limited
            caller = Caller(model.endpoint, reserve_call, share_slots, pay_once=pay_once)
            self._callers.enter_context(closing(caller))
            self._queues[model.name] = _ModelQueue(caller, 2 * model.concurrency)
        return self._queues[model.name]

    def _send(self) -> None:
        """Send all the calls that fit."""
        unaffordable = None
        with self._budget.reserving():
            # One call per model in turn, so that a budget buys all the answers to a question.
            while not unaffordable:
                queues = [queue for queue in self._queues.values() if queue.can_send]
                if not queues:
                    break
                for queue in queues:
                    call = queue.ready[0].call
                    if not self._budget.reserve(call):
                        unaffordable = call
                        continue
                    future = queue.caller.submit(call.chat_request)
                    self._in_flight[future] = queue.ready.popleft()
                    queue.free_slots -= 1
        if unaffordable and not self._budget.may_free_up:
            raise self._budget.refusal(unaffordable)
        if unaffordable and not self._in_flight:
            time.sleep(_LOOK_SECONDS)

    def _collect(self) -> int:
        """Store the replies that have arrived, and count the requests that are finished."""
        wait(self._in_flight, _POLL_SECONDS, FIRST_COMPLETED)
        done = wait(self._in_flight, _GATHER_SECONDS).done
        replies = {}
        for future in done:
            if future.cancelled():
                continue
            if error := future.exception():
                self._error = self._error or error
            else:
                replies[future] = self._in_flight[future].call.checked(future.result())
        if replies:
            answered = [(self._in_flight[future].call, reply) for future, reply in replies.items()]
            store_replies(self.feed.job, answered)
        finished = 0
        # Calls leave `_in_flight` only once stored, so that Ctrl-C on an earlier line loses no
        # reply.
        for future in done:
            call, piece = self._in_flight.pop(future)
            queue = self._queues[call.model.name]
            queue.free_slots += 1
            self._budget.settle(call)
            if future not in replies:
                continue
            reply = replies[future]
            if reply.status == Status.FAILED and not reply.input_tokens:
                self._with_failures.add(piece)
            if follow_up := call.follow_up(reply.status):
                queue.ready.appendleft(_Queued(follow_up, piece))
            else:
                self._unanswered[piece] -= 1
                finished += 1
        return finished

    def _note_outages(self) -> None:
        """Once the calls that were sent to a model that kept failing have ended."""
        busy = {queued.call.model.name for queued in self._in_flight.values()}
        for name, queue in self._queues.items():
            if queue.caller.outage and name not in busy and name not in self.outages:
                self.outages[name] = Notice(
                    "%(name)s kept failing, and was not asked the rest: %(outage)s.",
                    name=name,
                    outage=queue.caller.outage,
                )
                self.feed.give_up(name, Refused(self.outages[name]))
                for piece in list(self._unanswered):
                    if piece.payload["model"]["name"] == name:
                        del self._unanswered[piece]

    def _halt(self) -> None:
        for queue in self._queues.values():
            queue.caller.halt()

    def _await_in_flight(self) -> None:
        """After one model's error, wait for the calls that were sent: they are billed anyway."""
        self._halt()
        self.feed.stop()
        while self._in_flight:
            self._collect()
            self._budget.renew()
            self.feed.report(0)

    def _shut_down(self) -> None:
        """Send no more, and give the calls in flight a short time to finish."""
        self._halt()
        deadline = time.monotonic() + GRACE.total_seconds()
        try:
            while self._in_flight and time.monotonic() < deadline:
                self._collect()
                self._budget.renew()
        finally:
            for future in self._in_flight:
                future.cancel()
