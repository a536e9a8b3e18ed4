"""How pages write scores. A missing one is a dash, and never a 0."""

from django import template
from django.utils.translation import gettext as _

from benchwright.judging.verdicts import HIGHEST
from evaluation.leaderboard.display import answer_days, category_label, rank_of
from evaluation.runs.failures import LABELS

register = template.Library()
register.filter("category", category_label)
register.filter("answer_days", answer_days)
register.filter("rank", rank_of)


@register.filter
def score(value: object, places: int = 2) -> str:
    return f"{value:.{places}f}" if isinstance(value, int | float) else "–"


@register.filter
def signed(value: object) -> str:
    if not isinstance(value, int | float):
        return "–"
    # Adding 0 turns -0.0 into 0.0.
    return f"{round(value, 2) + 0:+.2f}".replace("-", "−")


@register.filter
def heat(value: object, top: float = HIGHEST) -> str:
    """The class of a heat map's cell."""
    return f"heat-{max(0, min(9, int(10 * value / top)))}" if isinstance(value, int | float) else ""


@register.filter
def failure(name: str) -> str:
    return str(LABELS[name])


@register.filter
def scale(name: str) -> str:
    names = {"ten": _("out of 10"), "percent": _("percent"), "agentbench": _("AgentBench's scale")}
    return names[name]
