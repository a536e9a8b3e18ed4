"""Correlations as rows of a table."""

from collections.abc import Iterator, Mapping
from typing import Any

LEVELS = ["Rater", "Level", "Pearson", "Spearman", "Kendall", "Counted"]


def level_rows(rater: str, found: Mapping[str, Any]) -> Iterator[list[str]]:
    for name, unit in (("text", "questions"), ("system", "models")):
        level = found[name]
        figures = (level[key] for key in ("pearson", "spearman", "kendall"))
        shown = ("–" if figure is None else f"{figure:.4f}" for figure in figures)
        yield [rater, name, *shown, f"{level['n']} {unit}"]
