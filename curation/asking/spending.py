"""What calls cost: beforehand, against a budget, and afterwards."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Avg, Count, Max, Sum

from benchwright.errors import Refused
from benchwright.llm.replies import Reply, Status, estimate_tokens
from benchwright.models import Job, LanguageModel, Project
from benchwright.text import money
from curation.asking.asks import Call
from curation.models import Answer, Purpose
from curation.models.answers import AnswerQuerySet

# Guesses at a reply's tokens, for a model that has not yet given one.
_USUAL_OUTPUT = {
    Purpose.ANSWER: 400,
    Purpose.JUDGE: 500,
    Purpose.SCREEN: 100,
    Purpose.DRAFT: 300,
    Purpose.CLAIMS: 300,
}
# What a chat template adds to a prompt.
_FRAME_TOKENS = 10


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


def usual_output(project: Project, model: LanguageModel, purpose: Purpose) -> float:
    replies = project.answers.filter(
        model=model.name, purpose=purpose, status__in=[Status.OK, Status.CUT_OFF]
    )
    mean = replies.called().aggregate(mean=Avg("output_tokens"))["mean"]
    return min(mean or _USUAL_OUTPUT[purpose], model.max_tokens)


def estimate(
    project: Project, model: LanguageModel, purpose: Purpose, prompts: Iterable[float]
) -> Spend:
    """`prompts` has each call's input tokens."""
    sizes = [size + _FRAME_TOKENS for size in prompts]
    tokens = round(sum(sizes)), round(len(sizes) * usual_output(project, model, purpose))
    return Spend(model.name, purpose.value, len(sizes), *tokens, model.cost(*tokens))


def spent_on(replies: AnswerQuerySet) -> list[Spend]:
    groups = replies.called().order_by("model", "purpose")
    sums = Count("pk"), Sum("input_tokens"), Sum("output_tokens"), Sum("cost")
    return [Spend(*row) for row in groups.values_list("model", "purpose").annotate(*sums)]


def bill(spends: Sequence[Spend]) -> dict[str, Any]:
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
        "spending": [asdict(spend) for spend in spends],
    }


class Budget:
    """Sets aside the most that a call can cost before it is made, so that none overdraws."""

    def __init__(self, job: Job, limit: float | None) -> None:
        self._limit = limit
        self._spent = Answer.objects.filter(job=job).aggregate(all=Sum("cost"))["all"] or 0.0
        self._set_aside: dict[int, float] = {}
        # Some servers count reasoning on top of the cap.
        thought = job.project.answers.exclude(reasoning="").order_by()
        longest = thought.values_list("model").annotate(Max("output_tokens"))
        self._longest: dict[str, int] = {} if limit is None else dict(longest)

    @property
    def is_limited(self) -> bool:
        return self._limit is not None

    def reserve(self, call: Call) -> bool:
        if self._limit is not None:
            if self._spent + sum(self._set_aside.values()) + self._most(call) > self._limit:
                return False
            self._set_aside[id(call)] = self._most(call)
        return True

    def settle(self, call: Call, reply: Reply | None) -> None:
        self._set_aside.pop(id(call), None)
        if reply:
            self._spent += call.model.cost(reply.input_tokens, reply.output_tokens) or 0
            name = call.model.name
            self._longest[name] = max(self._longest.get(name, 0), reply.output_tokens)

    def refusal(self, call: Call) -> Refused:
        return Refused(
            f"The budget of {money(self._limit or 0)} stopped the job: {money(self._spent)} is "
            f"spent, and the next call could cost {money(self._most(call))}. The replies are "
            f"stored; run it again with another budget to go on."
        )

    def _most(self, call: Call) -> float:
        # The server's tokenizer may count twice what the estimate does.
        prompt = 2 * (estimate_tokens(call.prompt) + _FRAME_TOKENS)
        output = max(call.model.max_tokens, self._longest.get(call.model.name, 0))
        return call.model.cost(prompt, output) or 0
