"""A model's own failures. They get the lowest score, since leaving them out would reward them."""

import shlex
from collections.abc import Mapping
from enum import StrEnum

from django.utils.translation import gettext_lazy

from benchwright.llm.replies import Status
from benchwright.notices import Notice, series


class Failure(StrEnum):
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    NO_ANSWER = "no_answer"


LABELS = {
    Failure.EMPTY.value: gettext_lazy("Empty"),
    Failure.CUT_OFF.value: gettext_lazy("Cut off"),
    Failure.NO_ANSWER.value: gettext_lazy("Names no answer"),
}


def failure_of_status(status: str) -> str:
    """For a reply that cannot be scored. Empty if the network or the provider is to blame."""
    if status == Status.EMPTY:
        return Failure.EMPTY.value
    if status == Status.CUT_OFF:
        return Failure.CUT_OFF.value
    return ""


def failure_notice(model: str, failures: Mapping[str, int]) -> str:
    """`failures` has the count of each `Failure`."""
    words = {
        Failure.EMPTY.value: Notice("empty"),
        Failure.CUT_OFF.value: Notice("cut off"),
        Failure.NO_ANSWER.value: Notice("names no answer"),
    }
    causes = [
        Notice("%(cause)s %(count)d", cause=cause, count=failures[name])
        for name, cause in words.items()
        if failures.get(name)
    ]
    return Notice(
        "Answers of %(model)s that failed, and got the lowest score: %(count)d (%(why)s).",
        model=model,
        count=sum(failures.values()),
        why=series(causes),
    )


def cap_advice(model: str, count: int, cap: int) -> str:
    return Notice(
        "Answers of %(model)s that were cut off at %(cap)s tokens: %(count)d. Raise the model's "
        "cap (`model edit %(name)s --max-tokens N`), and evaluate it again.",
        model=model,
        count=count,
        cap=cap,
        name=shlex.quote(model),
    )
