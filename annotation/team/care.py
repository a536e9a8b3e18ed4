"""Signs of how carefully each person verifies: their controls, and their time against length."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from django.db.models import Window
from django.db.models.functions import RowNumber

from annotation.controls.scores import ControlScore, Rate
from annotation.models import Review, TaskKind, Verdict
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.text import spoken_length

_RECENT = 50
_FEWEST_VERDICTS = 5
_LETTERS_IN_A_WORD = 6
# Skimming is about 700 words a minute. Nobody takes in even a short item and decides in 2 s.
_TOO_MANY_WORDS_A_MINUTE = 1000
_TOO_FEW_SECONDS = 2


@dataclass(frozen=True)
class Pace:
    """Medians of their latest acceptances. Finding a flaw may rightly be quick."""

    verdicts: int
    seconds: float | None
    words: int | None
    too_fast: bool


def paces_in(project: Project) -> defaultdict[str, Pace]:
    """By username."""
    accepted = Review.objects.filter(
        verdict=Verdict.ACCEPT,
        task__project=project,
        task__kind=TaskKind.VERIFY,
        task__taken_at__isnull=False,
    )
    age = Window(RowNumber(), partition_by="reviewer", order_by="-pk")
    rows = (
        accepted.alias(age=age)
        .filter(age__lte=_RECENT)
        .values_list(
            "reviewer__username",
            "task__taken_at",
            "created_at",
            "revision__question",
            "revision__reference",
        )
    )
    seconds = defaultdict(list)
    words = defaultdict(list)
    for name, taken_at, finished_at, question, reference in rows:
        seconds[name].append((finished_at - (taken_at or finished_at)).total_seconds())
        words[name].append(spoken_length(question + reference) / _LETTERS_IN_A_WORD)
    paces = {name: _pace(seconds[name], words[name]) for name in seconds}
    return defaultdict(lambda: Pace(0, None, None, too_fast=False), paces)


def _pace(seconds: list[float], words: list[float]) -> Pace:
    hasty = sum(
        time < max(_TOO_FEW_SECONDS, 60 * length / _TOO_MANY_WORDS_A_MINUTE)
        for time, length in zip(seconds, words, strict=True)
    )
    too_fast = len(seconds) >= _FEWEST_VERDICTS and 2 * hasty > len(seconds)
    return Pace(len(seconds), round(median(seconds), 1), round(median(words)), too_fast)


def concerns_about(name: str, score: ControlScore, pace: Pace) -> list[str]:
    """Controls speak only once the whole interval is on the wrong side of a half."""
    concerns: list[str] = []
    if score.caught.high < 0.5:
        concerns.append(
            Notice(
                "%(name)s caught only %(count)s of %(total)s flawed controls.",
                **_counts(name, score.caught),
            )
        )
    if score.false_rejections.low > 0.5:
        concerns.append(
            Notice(
                "%(name)s turned down %(count)s of %(total)s right controls.",
                **_counts(name, score.false_rejections),
            )
        )
    if pace.too_fast:
        concerns.append(
            Notice(
                "%(name)s accepts too fast to have read: about %(words)s words in %(seconds)s s.",
                name=name,
                words=pace.words,
                seconds=pace.seconds,
            )
        )
    return concerns


def _counts(name: str, rate: Rate) -> dict[str, object]:
    return {"name": name, "count": rate.count, "total": rate.total}
