"""Keeping several servers busy at once, and storing what they send as it comes."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from benchwright.jobs.lease import Lease
from benchwright.llm.calling import Caller
from benchwright.llm.replies import Reply
from benchwright.models import LanguageModel
from curation.asking.asks import Call
from curation.asking.spending import Budget
from curation.asking.storing import store_replies

# How long a job that is stopping waits for the calls that it has already sent.
GRACE_SECONDS = 20.0
_LOOK_UP_SECONDS = 1
# Replies that arrive together share a commit. One each would keep the calls waiting.
_GATHER_SECONDS = 0.04


@dataclass
class _Line:
    caller: Caller
    rest: Iterator[Call]
    # Twice what may be sent at once, so that no slot waits for this thread.
    room: int
    first: deque[Call] = field(default_factory=deque)

    def peek(self) -> Call | None:
        if self.caller.outage:
            return None
        if not self.first and (call := next(self.rest, None)):
            self.first.append(call)
        return self.first[0] if self.first else None


class Switchboard:
    def __init__(self, lease: Lease, budget: Budget) -> None:
        self._lease, self._budget = lease, budget
        self._lines: dict[str, _Line] = {}
        self._open: dict[Future[Reply], Call] = {}
        self._error: BaseException | None = None

    def work_through(self, calls: Mapping[LanguageModel, Iterator[Call]]) -> None:
        with ExitStack() as stack:
            for model, due in calls.items():
                caller = stack.enter_context(closing(Caller(model.endpoint)))
                self._lines[model.name] = _Line(caller, due, 2 * model.concurrency)
            stack.callback(self._wind_down)
            while self._send():
                finished = self._collect()
                if self._error:
                    raise self._error
                # This also tells a job that is waiting on a slow server that it was cancelled.
                with self._lease.commit(advance=finished):
                    pass
        for name, line in self._lines.items():
            if outage := line.caller.outage:
                self._lease.warn(f"{name} kept failing, and was not asked the rest: {outage}.")

    def _send(self) -> bool:
        """Fill the lines, and say whether there is anything to wait for."""
        unaffordable = None
        for line in self._lines.values():
            while line.room and (call := line.peek()):
                if not self._budget.reserve(call):
                    unaffordable = call
                    break
                self._open[line.caller.submit(call.prompt)] = line.first.popleft()
                line.room -= 1
        if unaffordable and not self._open:
            raise self._budget.refusal(unaffordable)
        return bool(self._open)

    def _collect(self) -> int:
        wait(self._open, _LOOK_UP_SECONDS, FIRST_COMPLETED)
        done = wait(self._open, _GATHER_SECONDS).done
        replies = {}
        for future in done:
            if future.cancelled():
                continue
            if error := future.exception():
                self._error = self._error or error
            else:
                replies[future] = self._open[future].checked(future.result())
        if replies:
            store_replies(self._lease.job, [(self._open[f], reply) for f, reply in replies.items()])
        finished = 0
        # Only now are they forgotten, so that Ctrl-C at any earlier line loses none.
        for future in done:
            call, reply = self._open.pop(future), replies.get(future)
            line = self._lines[call.model.name]
            line.room += 1
            cost = call.model.cost(reply.input_tokens, reply.output_tokens) if reply else 0
            self._budget.settle(call, cost)
            if reply and (sequel := call.sequel(reply)):
                line.first.append(sequel)
            else:
                finished += 1
        return finished

    def _wind_down(self) -> None:
        for line in self._lines.values():
            line.caller.halt()
        deadline = time.monotonic() + GRACE_SECONDS
        try:
            while self._open and time.monotonic() < deadline:
                self._collect()
        finally:
            for future in self._open:
                future.cancel()
