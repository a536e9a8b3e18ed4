"""How a standing is written, in a page, a file or the terminal."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _


def category_label(name: str) -> str:
    return name or _("Uncategorised")


def rank_of(standing: Mapping[str, Any]) -> str:
    return f"{standing['rank']}{'=' * standing['tied']}" if standing["rank"] else "–"


def two_places(score: float | None) -> str:
    return "–" if score is None else f"{score:.2f}"


def answer_days(standing: Mapping[str, Any]) -> str:
    """The day, or the first and the last, on which the model gave its answers."""
    moments = [standing["oldest_answer_at"], standing["newest_answer_at"]]
    days = dict.fromkeys(moment.partition("T")[0] for moment in moments if moment)
    return " – ".join(days) or "–"


def interval_of(standing: Mapping[str, Any]) -> str:
    return " to ".join(map(two_places, standing["interval"] or [None]))
