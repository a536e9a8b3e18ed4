"""How verifiers did on controls."""

import math
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet

from annotation.models import ControlState, ControlVerdict, Verdict

_FLAWED = Q(task__control__flawed=True)
_ACCEPTED = Q(verdict=Verdict.ACCEPT)
CORRECT = _FLAWED & ~_ACCEPTED | ~_FLAWED & _ACCEPTED
# For 95% intervals.
_Z = 1.96


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    # Null while the total is 0.
    share: float | None
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int) -> "Rate":
        """With Wilson's interval, which holds for small counts too."""
        middle = (count + _Z**2 / 2) / (total + _Z**2)
        spread = count * (total - count) / total if total else 0
        half = _Z * math.sqrt(spread + _Z**2 / 4) / (total + _Z**2)
        share = count / total if total else None
        return cls(count, total, share, round(max(0, middle - half), 3), round(middle + half, 3))


@dataclass(frozen=True)
class ControlScore:
    # Of the flawed ones, those that they did not accept.
    caught: Rate
    # Of the right ones, the same.
    false_rejections: Rate


def counted_verdicts(project_id: int) -> QuerySet[ControlVerdict]:
    verdicts = ControlVerdict.objects.filter(task__project=project_id)
    # Whoever turned down a "right" reference that was corrected later may have seen why.
    was_corrected = ~_FLAWED & ~Q(task__query__revision=F("task__control__revision"))
    return verdicts.exclude(Q(task__control__state=ControlState.RETIRED) | was_corrected)


def scores_by_person(project_id: int) -> defaultdict[str, ControlScore]:
    verdicts = counted_verdicts(project_id).filter(practice=False).order_by()
    rows = verdicts.values_list("task__holder__username").annotate(
        caught=Count("pk", filter=_FLAWED & ~_ACCEPTED),
        flawed=Count("pk", filter=_FLAWED),
        rejected=Count("pk", filter=~_FLAWED & ~_ACCEPTED),
        right=Count("pk", filter=~_FLAWED),
    )
    scores = {
        name: ControlScore(Rate.of(caught, flawed), Rate.of(rejected, right))
        for name, caught, flawed, rejected, right in rows
    }
    return defaultdict(lambda: ControlScore(Rate.of(0, 0), Rate.of(0, 0)), scores)
