"""Keeping a job's calls within its budget, however many processes make them."""

import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from django.db import Error, transaction
from django.db.models import Count, Max, Q, Sum
from django.utils import timezone

from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.jobs.lease import LEASE
from benchwright.models import Job, LanguageModel
from benchwright.notices import Notice
from benchwright.text import money
from curation.inference.calls import Call
from curation.inference.spending import OVER_THE_CAP, TEMPLATE_TOKENS
from curation.models import Answer


class OverBudget(Refused):
    """The job stopped because its next call could pass its budget."""


@dataclass(frozen=True)
class _Reserved:
    model: LanguageModel
    max_input_tokens: int

    @classmethod
    def of(cls, call: Call) -> "_Reserved":
        # The server's tokenizer may count twice what the estimate does.
        return cls(call.model, 2 * (call.estimated_tokens + TEMPLATE_TOKENS))


class Budget:
    """Reserves the most that a call can cost before it is made, so that none overdraws.

    Some servers bill thinking on top of the cap, and only their replies show how much. So a model's
    first call goes alone, and each reply lets one more call be in flight at a time.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._limit: float | None = job.options["budget"]
        self._process = secrets.token_hex(16)
        self._reserved: dict[int, _Reserved] = {}
        # What other processes have reserved.
        self._elsewhere = 0.0
        # These three come from the job's stored replies, up to the id `_counted`.
        self._spent = 0.0
        self._replies: Counter[str] = Counter()
        with_thinking = job.project.answers.filter(OVER_THE_CAP | ~Q(reasoning="")).order_by()
        longest = with_thinking.values_list("model").annotate(Max("output_tokens"))
        self._longest: dict[str, int] = dict(longest) if self.is_limited else {}
        self._counted = 0

    @property
    def is_limited(self) -> bool:
        return self._limit is not None

    @property
    def may_free_up(self) -> bool:
        """Whether calls are in flight, here or elsewhere, that may cost less than was reserved."""
        return bool(self._reserved or self._elsewhere)

    @contextmanager
    def reserving(self) -> Iterator[None]:
        """Call `reserve` inside it. No other process reserves or stores a reply meanwhile."""
        if not self.is_limited:
            yield
            return
        with transaction.atomic():
            lock_curating(self._job.project)
            self._count_replies()
            now = timezone.now()
            others = self._job.reservations.filter(ends_at__gt=now).exclude(process=self._process)
            self._elsewhere = sum(others.values_list("amount", flat=True))
            yield
            own = {"amount": self._reserved_here(), "ends_at": now + LEASE}
            self._job.reservations.update_or_create(process=self._process, defaults=own)

    def reserve(self, call: Call) -> bool:
        """Whether the call may be made now. If not, it may be once others are settled."""
        if self._limit is None:
            return True
        name = call.model.name
        in_flight = sum(each.model.name == name for each in self._reserved.values())
        if in_flight > self._replies[name] or (self._elsewhere and not self._replies[name]):
            return False
        wanted = _Reserved.of(call)
        committed = self._spent + self._elsewhere + self._reserved_here()
        if committed + self._max_cost(wanted) > self._limit:
            return False
        self._reserved[id(call)] = wanted
        return True

    def renew(self) -> None:
        """Keep what is reserved from lapsing, while no more calls are sent."""
        with self.reserving():
            pass

    def settle(self, call: Call) -> None:
        """Once its reply is stored."""
        self._reserved.pop(id(call), None)

    def close(self) -> None:
        if self.is_limited:
            with suppress(Error):
                self._job.reservations.filter(process=self._process).delete()

    def refusal(self, call: Call) -> OverBudget:
        message = Notice(
            "The budget of %(budget)s stopped the job: %(spent)s is spent, and the next "
            "call could cost %(most)s. The replies are stored; run it again with another "
            "budget to go on.",
            budget=money(self._limit or 0),
            spent=money(self._spent),
            most=money(self._max_cost(_Reserved.of(call))),
        )
        return OverBudget(message, result={"over_budget": True})

    def _count_replies(self) -> None:
        # Replies are stored under the same lock, so none with a lower id is still to come.
        new = Answer.objects.filter(job=self._job, pk__gt=self._counted).order_by()
        sums = Count("pk"), Sum("cost"), Max("output_tokens"), Max("pk")
        for name, count, cost, longest, newest in new.values_list("model").annotate(*sums):
            self._spent += cost or 0
            self._replies[name] += count
            self._longest[name] = max(self._longest.get(name, 0), longest)
            self._counted = max(self._counted, newest)

    def _reserved_here(self) -> float:
        # Priced each time, as a reply may have shown that the calls in flight can cost more.
        return sum(map(self._max_cost, self._reserved.values()))

    def _max_cost(self, call: _Reserved) -> float:
        output = max(call.model.max_tokens, self._longest.get(call.model.name, 0))
        return call.model.cost(call.max_input_tokens, output) or 0
