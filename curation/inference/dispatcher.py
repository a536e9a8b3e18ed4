"""Sending calls to several remote models at once, and storing each reply as it arrives."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from django.db import transaction

from benchwright.database.bulk import among
from benchwright.jobs.lease import GRACE, Lease
from benchwright.llm.replies import Reply
from benchwright.model_settings.pacing import reserve_call
from benchwright.models import Job, LanguageModel
from benchwright.notices import Notice
from curation.inference.requests import Call, OverBudget
from curation.inference.spending import Budget
from curation.models import Answer, Query, Reason

if TYPE_CHECKING:
    from benchwright.llm.calling import Caller

# While it waits for replies, a job checks this often whether it was cancelled.
_POLL_SECONDS = 1
# Replies that arrive together share a commit. One each would keep the calls waiting.
_GATHER_SECONDS = 0.04


@dataclass
class _ModelQueue:
    caller: "Caller"
    remaining: Iterator[Call]
    # At first twice the model's concurrency, so that the caller never waits for this thread.
    free_slots: int
    # Calls that go before the remaining ones: one that was peeked at, and follow-ups.
    ready: deque[Call] = field(default_factory=deque)

    def peek(self) -> Call | None:
        if self.caller.outage:
            return None
        if not self.ready and (call := next(self.remaining, None)):
            self.ready.append(call)
        return self.ready[0] if self.ready else None


class RequestDispatcher:
    def __init__(self, lease: Lease, budget: Budget) -> None:
        self._lease = lease
        self._budget = budget
        self._queues: dict[str, _ModelQueue] = {}
        self._in_flight: dict[Future[Reply], Call] = {}
        self._error: BaseException | None = None

    def dispatch(self, calls: Mapping[LanguageModel, Iterator[Call]]) -> None:
        # Imported late: every command loads this module, and few call a model.
        from benchwright.llm.calling import Caller

        with ExitStack() as stack:
            for model, due in calls.items():
                # A budget reserves the cost of one attempt, so a billed one is not repeated.
                caller = Caller(model.endpoint, reserve_call, pay_once=self._budget.is_limited)
                stack.enter_context(closing(caller))
                self._queues[model.name] = _ModelQueue(caller, due, 2 * model.concurrency)
            stack.callback(self._shut_down)
            while self._send():
                finished = self._collect()
                if self._error:
                    self._await_in_flight()
                    raise self._error
                # This also tells a job that is waiting on a slow server that it was cancelled.
                with self._lease.commit(advance=finished):
                    pass
        for name, queue in self._queues.items():
            if outage := queue.caller.outage:
                self._lease.warn(
                    Notice(
                        "%(name)s kept failing, and was not asked the rest: %(outage)s.",
                        name=name,
                        outage=outage,
                    )
                )

    def _send(self) -> bool:
        """Send all the calls that fit, and say whether there is anything to wait for."""
        unaffordable = None
        # One call per model in turn, so that a budget buys all the answers to the same questions.
        while not unaffordable:
            queues = [queue for queue in self._queues.values() if queue.free_slots and queue.peek()]
            if not queues:
                break
            for queue in queues:
                call = queue.ready[0]
                if not self._budget.reserve(call):
                    unaffordable = call
                    continue
                future = queue.caller.submit(call.chat_request)
                self._in_flight[future] = queue.ready.popleft()
                queue.free_slots -= 1
        if unaffordable and not self._in_flight:
            refusal = self._budget.refusal(unaffordable)
            raise OverBudget(str(refusal), result={"over_budget": True})
        return bool(self._in_flight)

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
                replies[future] = self._in_flight[future].checked(future.result())
        if replies:
            answered = [(self._in_flight[future], reply) for future, reply in replies.items()]
            store_replies(self._lease.job, answered)
        finished = 0
        # Calls leave `_in_flight` only once stored, so that Ctrl-C on an earlier line loses no
        # reply.
        for future in done:
            call = self._in_flight.pop(future)
            reply = replies.get(future)
            queue = self._queues[call.model.name]
            queue.free_slots += 1
            self._budget.settle(call, reply)
            follow_up = call.follow_up(reply) if reply else None
            if follow_up:
                queue.ready.append(follow_up)
            else:
                finished += 1
        return finished

    def _await_in_flight(self) -> None:
        """After one model's error, wait for the calls that were sent: they are billed anyway."""
        for queue in self._queues.values():
            queue.caller.halt()
        self._lease.begin("stopping")
        while self._in_flight:
            self._collect()
            self._lease.renew()

    def _shut_down(self) -> None:
        """Send no more, and give the calls in flight a short time to finish."""
        for queue in self._queues.values():
            queue.caller.halt()
        deadline = time.monotonic() + GRACE.total_seconds()
        try:
            while self._in_flight and time.monotonic() < deadline:
                self._collect()
        finally:
            for future in self._in_flight:
                future.cancel()


@transaction.atomic
def store_replies(job: Job, replies: Sequence[tuple[Call, Reply]]) -> None:
    """This needs no lease: a reply that arrives after its job was cancelled is paid for too."""
    # By then its query may have been erased, or its import undone.
    queries = Query.objects.filter(
        pk__in=among([call.request.query.pk for call, _reply in replies])
    )
    live_queries = set(queries.exclude(dropped=Reason.ERASED).values_list("pk", flat=True))
    judged = [call.request.about.pk for call, _reply in replies if call.request.about]
    live_answers = set(Answer.objects.filter(pk__in=judged).values_list("pk", flat=True))
    rows = []
    for call, reply in replies:
        request = call.request
        model = call.model
        if request.query.pk in live_queries and (
            request.about is None or request.about.pk in live_answers
        ):
            rows.append(
                Answer(
                    project_id=job.project_id,
                    purpose=request.purpose,
                    model=model.name,
                    query=request.query,
                    about=request.about,
                    criterion=request.criterion,
                    job=job,
                    generation=call.generation,
                    max_tokens=model.max_tokens,
                    cost=model.cost(reply.input_tokens, reply.output_tokens),
                    **request.key(model)._asdict(),
                    **asdict(reply),
                )
            )
    # A cancelled job and its successor may both have been answered.
    Answer.objects.bulk_create(rows, ignore_conflicts=True)
