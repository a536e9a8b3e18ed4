"""Keeping several servers busy at once, and storing what they send as it comes."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field

from django.db import transaction

from benchwright.database.bulk import among
from benchwright.jobs.lease import GRACE, Lease
from benchwright.llm.calling import Caller
from benchwright.llm.replies import Reply
from benchwright.model_settings.pacing import reserve_call
from benchwright.models import Job, LanguageModel
from curation.inference.requests import Call, OverBudget
from curation.inference.spending import Budget
from curation.models import Answer, Query, Reason

_LOOK_UP_SECONDS = 1
# Replies that arrive together share a commit. One each would keep the calls waiting.
_GATHER_SECONDS = 0.04


@transaction.atomic
def store_replies(job: Job, replies: Sequence[tuple[Call, Reply]]) -> None:
    """This needs no lease: a reply that arrives after its job was cancelled is paid for too."""
    # By then its query may have been erased, or its import undone.
    queries = Query.objects.filter(
        pk__in=among([call.request.query.pk for call, _reply in replies])
    )
    live = set(queries.exclude(dropped=Reason.ERASED).values_list("pk", flat=True))
    judged = [call.request.about.pk for call, _reply in replies if call.request.about]
    there = set(Answer.objects.filter(pk__in=judged).values_list("pk", flat=True))
    rows = []
    for call, reply in replies:
        ask = call.request
        model = call.model
        if ask.query.pk in live and (ask.about is None or ask.about.pk in there):
            rows.append(
                Answer(
                    project_id=job.project_id,
                    purpose=ask.purpose,
                    model=model.name,
                    query=ask.query,
                    about=ask.about,
                    job=job,
                    generation=call.generation,
                    max_tokens=model.max_tokens,
                    cost=model.cost(reply.input_tokens, reply.output_tokens),
                    **ask.key(model)._asdict(),
                    **asdict(reply),
                )
            )
    # A cancelled job and its successor may both have been answered.
    Answer.objects.bulk_create(rows, ignore_conflicts=True)


@dataclass
class _ModelQueue:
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


class RequestDispatcher:
    def __init__(self, lease: Lease, budget: Budget) -> None:
        self._lease = lease
        self._budget = budget
        self._lines: dict[str, _ModelQueue] = {}
        self._open: dict[Future[Reply], Call] = {}
        self._error: BaseException | None = None

    def work_through(self, calls: Mapping[LanguageModel, Iterator[Call]]) -> None:
        with ExitStack() as stack:
            for model, due in calls.items():
                # A budget sets money aside for one try.
                caller = Caller(model.endpoint, reserve_call, pay_once=self._budget.is_limited)
                stack.enter_context(closing(caller))
                self._lines[model.name] = _ModelQueue(caller, due, 2 * model.concurrency)
            stack.callback(self._wind_down)
            while self._send():
                finished = self._collect()
                if self._error:
                    self._see_out()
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
        # In turns, so that a budget buys all of the panel's answers to the same questions.
        while not unaffordable and (
            lines := [x for x in self._lines.values() if x.room and x.peek()]
        ):
            for line in lines:
                if not self._budget.reserve(call := line.first[0]):
                    unaffordable = call
                    continue
                self._open[line.caller.submit(call.chat_request)] = line.first.popleft()
                line.room -= 1
        if unaffordable and not self._open:
            raise OverBudget(str(self._budget.refusal(unaffordable)))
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
            call = self._open.pop(future)
            reply = replies.get(future)
            line = self._lines[call.model.name]
            line.room += 1
            self._budget.settle(call, reply)
            if reply and (sequel := call.sequel(reply)):
                line.first.append(sequel)
            else:
                finished += 1
        return finished

    def _see_out(self) -> None:
        """One model cannot go on. What the others are writing is paid for, so it is awaited."""
        for line in self._lines.values():
            line.caller.halt()
        self._lease.begin("stopping")
        while self._open:
            self._collect()
            self._lease.renew()

    def _wind_down(self) -> None:
        for line in self._lines.values():
            line.caller.halt()
        deadline = time.monotonic() + GRACE.total_seconds()
        try:
            while self._open and time.monotonic() < deadline:
                self._collect()
        finally:
            for future in self._open:
                future.cancel()
