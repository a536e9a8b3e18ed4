"""How a leaderboard's figures are written in a page, a file or the terminal."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _


def category_label(name: str) -> str:
    return name or _("Uncategorised")


def rank_of(row: Mapping[str, Any]) -> str:
    if not row["rank"]:
        return "–"
    return f"{row['rank']}=" if row["tied"] else str(row["rank"])


def two_places(score: float | None) -> str:
    return "–" if score is None else f"{score:.2f}"


def answer_days(row: Mapping[str, Any]) -> str:
    """The day, or the first and the last, on which the model gave its answers."""
    moments = [row["oldest_answer_at"], row["newest_answer_at"]]
    days = dict.fromkeys(moment.partition("T")[0] for moment in moments if moment)
    return " – ".join(days) or "–"


def interval_of(row: Mapping[str, Any]) -> str:
    return " to ".join(map(two_places, row["interval"] or [None]))
