"""The figures of machine-checked items as plain tables, for pages, files and the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from benchwright.items.kinds import ITEM_KINDS
from evaluation.leaderboard.tables import COVERAGE


class AccuracyTable(NamedTuple):
    kind: str
    # By the key that a file uses.
    headings: dict[str, str]
    # By model, then by that key. Shares are floats, and counts are integers.
    rows: dict[str, dict[str, float | None]]

    @property
    def title(self) -> str:
        return _(ITEM_KINDS[self.kind].label)

    @property
    def lines(self) -> list[list[str]]:
        rows = self.rows.items()
        return [[model, *(_written(row.get(key)) for key in self.headings)] for model, row in rows]


def accuracy_tables(standings: list[dict[str, Any]]) -> list[AccuracyTable]:
    sheets: dict[str, AccuracyTable] = {}
    for standing in standings:
        for kind, figures in standing["checked"].items():
            sheet = sheets.setdefault(kind, AccuracyTable(kind, {}, {}))
            cells = list(_passes(figures) if "pass_at" in figures else _accuracy(figures))
            sheet.headings.update({key: heading for key, heading, _value in cells})
            sheet.rows[standing["model"]] = {key: value for key, _heading, value in cells}
    return list(sheets.values())


def _accuracy(figures: Mapping[str, Any]) -> Iterator[tuple[str, str, float | None]]:
    ways = {"refusals_wrong": _("Refusals wrong"), "refusals_left_out": _("Refusals left out")}
    means = {
        "mean_of_categories": _("mean of categories"),
        "mean_of_questions": _("mean of questions"),
    }
    for way, how in ways.items():
        for mean, of in means.items():
            yield f"{way}:{mean}", f"{how}, {of}", figures[way][mean]
    counts = {"refused": _("Refused"), "unreadable": _("Unreadable"), "unscored": _("Not checked")}
    yield from ((key, label, figures[key]) for key, label in counts.items())
    yield from _failed(figures)


def _passes(figures: Mapping[str, Any]) -> Iterator[tuple[str, str, float | None]]:
    parts = {value: own for by in figures["by"].values() for value, own in by.items()}
    for name, own in {"": figures, **parts}.items():
        for k, share in own["pass_at"].items():
            # Beside pass@1, a figure that rests on a few of its items would mislead.
            shown = share if own["items"][k] >= COVERAGE * own["items"]["1"] else None
            yield f"pass@{k}:{name}".rstrip(":"), f"{name} pass@{k}".strip(), shown
    yield "unscored", _("Not checked"), figures["unscored"]
    yield from _failed(figures)


def _failed(figures: Mapping[str, Any]) -> Iterator[tuple[str, str, float | None]]:
    # A suite's frozen report may lack it.
    if "failed" in figures:
        yield "failed", _("Failed"), figures["failed"]


def _written(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}" if isinstance(value, float) else f"{value:,}"
