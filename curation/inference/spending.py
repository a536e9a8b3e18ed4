"""The cost of model calls: estimates and bills."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TypedDict, cast

from django.db.models import Avg, Case, Count, F, IntegerField, Q, Sum, When
from django.db.models.functions import Least

from benchwright.llm.replies import Status, estimate_tokens
from benchwright.models import LanguageModel, Project
from curation.models import Purpose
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
TEMPLATE_TOKENS = 10
# How many replies are read to learn their usual length.
_RECENT = 200
# Replies whose thinking was billed on top of their cap.
OVER_THE_CAP = Q(output_tokens__gt=F("max_tokens"))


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
        When(OVER_THE_CAP, then="output_tokens"),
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
    sizes = [size + TEMPLATE_TOKENS for size in prompts]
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
