"""A model's own failures. They get the lowest score, since leaving them out would reward them."""

import shlex
from collections.abc import Mapping
from enum import StrEnum

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from benchwright.llm.replies import Status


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
    causes = [f"{label} {failures[name]}" for name, label in LABELS.items() if failures.get(name)]
    message = _("Answers of %(model)s that failed, and got the lowest score: %(count)d (%(why)s).")
    return message % {
        "model": model,
        "count": sum(failures.values()),
        "why": ", ".join(causes).lower(),
    }


def cap_advice(model: str, count: int, cap: int) -> str:
    """Names the setting that would let the model finish its answers."""
    names = {"model": model, "count": count, "cap": cap, "name": shlex.quote(model)}
    message = _(
        "Answers of %(model)s that were cut off at %(cap)s tokens: %(count)d. Raise the model's "
        "cap (`model edit %(name)s --max-tokens N`), and evaluate it again."
    )
    return message % names
