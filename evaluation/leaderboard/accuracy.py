"""The figures of machine-checked items as plain tables, for pages, files and the terminal."""

from collections.abc import Iterable, Iterator, Mapping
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
        return [
            [model, *(_formatted(row.get(key)) for key in self.headings)] for model, row in rows
        ]


class _Figure(NamedTuple):
    key: str
    heading: str
    value: float | None


def accuracy_tables(rows: Iterable[Mapping[str, Any]]) -> list[AccuracyTable]:
    """One for each kind. The rows are a leaderboard's or a suite's, with `model` and `checked`."""
    tables: dict[str, AccuracyTable] = {}
    for row in rows:
        for kind, checked in row["checked"].items():
            table = tables.setdefault(kind, AccuracyTable(kind, {}, {}))
            figures = list(_passes(checked) if "pass_at" in checked else _accuracy(checked))
            table.headings.update({figure.key: figure.heading for figure in figures})
            table.rows[row["model"]] = {figure.key: figure.value for figure in figures}
    return list(tables.values())


def _accuracy(figures: Mapping[str, Any]) -> Iterator[_Figure]:
    rules = {"refusals_wrong": _("Refusals wrong"), "refusals_left_out": _("Refusals left out")}
    means = {
        "mean_of_categories": _("mean of categories"),
        "mean_of_questions": _("mean of questions"),
    }
    for rule, rule_label in rules.items():
        for mean, mean_label in means.items():
            yield _Figure(f"{rule}:{mean}", f"{rule_label}, {mean_label}", figures[rule][mean])
    counts = {"refused": _("Refused"), "unreadable": _("Unreadable"), "unscored": _("Not checked")}
    yield from (_Figure(key, label, figures[key]) for key, label in counts.items())
    yield from _failed(figures)


def _passes(figures: Mapping[str, Any]) -> Iterator[_Figure]:
    parts = {value: rates for by in figures["by"].values() for value, rates in by.items()}
    for name, rates in {"": figures, **parts}.items():
        for k, share in rates["pass_at"].items():
            # Beside pass@1, a figure that rests on a few of its items would mislead.
            shown = share if rates["items"][k] >= COVERAGE * rates["items"]["1"] else None
            yield _Figure(f"pass@{k}:{name}".rstrip(":"), f"{name} pass@{k}".strip(), shown)
    yield _Figure("unscored", _("Not checked"), figures["unscored"])
    yield from _failed(figures)


def _failed(figures: Mapping[str, Any]) -> Iterator[_Figure]:
    # A suite's frozen report may lack it.
    if "failed" in figures:
        yield _Figure("failed", _("Failed"), figures["failed"])


def _formatted(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.1%}" if isinstance(value, float) else f"{value:,}"
