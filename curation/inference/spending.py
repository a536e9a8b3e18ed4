"""The cost of model calls: estimates, budgets and bills."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TypedDict, cast

from django.db.models import Avg, Case, Count, F, IntegerField, Max, Q, Sum, When
from django.db.models.functions import Least

from benchwright.errors import Refused
from benchwright.llm.replies import Reply, Status, estimate_tokens
from benchwright.models import Job, LanguageModel, Project
from benchwright.notices import Notice
from benchwright.text import money
from curation.inference.requests import Call
from curation.models import Answer, Purpose
from curation.models.answers import AnswerQuerySet

# Guesses at a reply's tokens, for a model that has not yet given one.
_USUAL_OUTPUT = {
    Purpose.ANSWER: 400,
    Purpose.JUDGE: 500,
    Purpose.SCREEN: 100,
    Purpose.DRAFT: 300,
    Purpose.CRITERIA: 300,
    Purpose.CLAIMS: 300,
}
# What a chat template adds to a prompt.
_TEMPLATE_TOKENS = 10
# How many replies are read to learn their usual length.
_RECENT = 200
# Replies whose thinking was billed on top of their cap.
_OVER_THE_CAP = Q(output_tokens__gt=F("max_tokens"))


@dataclass(frozen=True)
class Spend:
    model: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int
    # None where the model has no price.
    cost: float | None

    @property
    def purpose_label(self) -> str:
        return str(Purpose(self.purpose).label)


class SpendRow(TypedDict):
    model: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


class Bill(TypedDict):
    # By model.
    calls: dict[str, int]
    input_tokens: int
    output_tokens: int
    cost: float | None
    spending: list[SpendRow]


class Estimate(Bill):
    queries: int
    warnings: list[str]


def usual_output(project: Project, model: LanguageModel, purpose: Purpose) -> float:
    """The tokens of a reply's text, which is what a judge is sent: thinking is left out."""
    replies = _replies_of(project, model, purpose).order_by("-pk")
    sizes = [estimate_tokens(text) for text in replies.values_list("text", flat=True)[:_RECENT]]
    if not sizes:
        return min(_USUAL_OUTPUT[purpose], model.max_tokens)
    return min(sum(sizes) / len(sizes), model.max_tokens)


def _usual_billed_output(project: Project, model: LanguageModel, purpose: Purpose) -> float:
    # An earlier reply counts up to today's cap, unless it was billed beyond its own cap.
    tokens = Case(
        When(_OVER_THE_CAP, then="output_tokens"),
        default=Least("output_tokens", model.max_tokens),
        output_field=IntegerField(),
    )
    mean = _replies_of(project, model, purpose).aggregate(mean=Avg(tokens))["mean"]
    return mean or min(_USUAL_OUTPUT[purpose], model.max_tokens)


def _replies_of(project: Project, model: LanguageModel, purpose: Purpose) -> AnswerQuerySet:
    statuses = [Status.OK, Status.CUT_OFF]
    return project.answers.filter(model=model.name, purpose=purpose, status__in=statuses).called()


def estimate(
    project: Project, model: LanguageModel, purpose: Purpose, prompts: Iterable[float]
) -> Spend:
    """`prompts` has each call's input tokens."""
    sizes = [size + _TEMPLATE_TOKENS for size in prompts]
    output = _usual_billed_output(project, model, purpose)
    input_tokens = round(sum(sizes))
    output_tokens = round(len(sizes) * output)
    cost = model.cost(input_tokens, output_tokens)
    return Spend(model.name, purpose.value, len(sizes), input_tokens, output_tokens, cost)


def spent_on(replies: AnswerQuerySet) -> list[Spend]:
    groups = replies.called().order_by("model", "purpose")
    sums = Count("pk"), Sum("input_tokens"), Sum("output_tokens"), Sum("cost")
    return [Spend(*row) for row in groups.values_list("model", "purpose").annotate(*sums)]


def bill(spends: Sequence[Spend]) -> Bill:
    """The same keys for a dry run and a real one."""
    calls: Counter[str] = Counter()
    for spend in spends:
        calls[spend.model] += spend.calls
    costs = [spend.cost for spend in spends if spend.calls]
    return {
        "calls": dict(calls),
        "input_tokens": sum(spend.input_tokens for spend in spends),
        "output_tokens": sum(spend.output_tokens for spend in spends),
        "cost": None if None in costs else round(sum(cost or 0 for cost in costs), 9),
        "spending": [cast(SpendRow, asdict(spend)) for spend in spends],
    }


@dataclass(frozen=True)
class _Reservation:
    model: LanguageModel
    max_input_tokens: int

    @classmethod
    def of(cls, call: Call) -> "_Reservation":
        # The server's tokenizer may count twice what the estimate does.
        return cls(call.model, 2 * (call.estimated_tokens + _TEMPLATE_TOKENS))


class Budget:
    """Reserves the most that a call can cost before it is made, so that none overdraws.

    Some servers bill thinking on top of the cap, and only their replies show how much. So a model's
    first call goes alone, and each reply lets one more call be in flight at a time.
    """

    def __init__(self, job: Job, limit: float | None) -> None:
        self._limit = limit
        self._spent = Answer.objects.filter(job=job).aggregate(all=Sum("cost"))["all"] or 0.0
        self._reserved: dict[int, _Reservation] = {}
        self._replies: Counter[str] = Counter()
        with_thinking = job.project.answers.filter(_OVER_THE_CAP | ~Q(reasoning="")).order_by()
        longest = with_thinking.values_list("model").annotate(Max("output_tokens"))
        self._longest: dict[str, int] = {} if limit is None else dict(longest)

    @property
    def is_limited(self) -> bool:
        return self._limit is not None

    def reserve(self, call: Call) -> bool:
        """Whether the call may be made now. If not, it may be once others are settled."""
        if self._limit is None:
            return True
        name = call.model.name
        in_flight = sum(each.model.name == name for each in self._reserved.values())
        if in_flight > self._replies[name]:
            return False
        wanted = _Reservation.of(call)
        # Priced again, as a reply may have shown that the calls in flight can cost more.
        reserved = sum(self._max_cost(each) for each in self._reserved.values())
        if self._spent + reserved + self._max_cost(wanted) > self._limit:
            return False
        self._reserved[id(call)] = wanted
        return True

    def settle(self, call: Call, reply: Reply | None) -> None:
        self._reserved.pop(id(call), None)
        if reply:
            self._spent += call.model.cost(reply.input_tokens, reply.output_tokens) or 0
            name = call.model.name
            self._replies[name] += 1
            self._longest[name] = max(self._longest.get(name, 0), reply.output_tokens)

    def refusal(self, call: Call) -> Refused:
        most = self._max_cost(_Reservation.of(call))
        return Refused(
            Notice(
                "The budget of %(budget)s stopped the job: %(spent)s is spent, and the next "
                "call could cost %(most)s. The replies are stored; run it again with another "
                "budget to go on.",
                budget=money(self._limit or 0),
                spent=money(self._spent),
                most=money(most),
            )
        )

    def _max_cost(self, call: _Reservation) -> float:
        output = max(call.model.max_tokens, self._longest.get(call.model.name, 0))
        return call.model.cost(call.max_input_tokens, output) or 0
