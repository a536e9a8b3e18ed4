"""A project's queries, counted by category."""

from dataclasses import dataclass

from django.db.models import Avg, Count, Q

from benchwright.models import Project
from curation.models import Category, Origin, Reason


@dataclass(frozen=True)
class Tally:
    name: str
    # None for a label that only the log has.
    entry: Category | None
    kept: int = 0
    guessed: int = 0
    easy: int = 0
    unscored: int = 0
    difficulty: float | None = None


def tally_categories(project: Project) -> list[Tally]:
    """The taxonomy's categories in its own order, then other labels, then the uncategorised."""
    kept = Q(dropped="")
    groups = (
        project.queries.contenders()
        .order_by()
        .values("revision__category")
        .annotate(
            kept=Count("pk", filter=kept),
            guessed=Count("pk", filter=kept & Q(revision__category_origin=Origin.MODEL)),
            easy=Count("pk", filter=Q(dropped=Reason.EASY)),
            unscored=Count("pk", filter=kept & Q(difficulty=None)),
            mean=Avg("difficulty", filter=kept),
        )
    )
    counts = {
        g["revision__category"]: (g["kept"], g["guessed"], g["easy"], g["unscored"], g["mean"])
        for g in groups
    }
    entries = {entry.name: entry for entry in project.categories.filter(parent=None)}
    others = sorted(counts.keys() - entries.keys(), key=lambda name: (not name, name))
    return [Tally(name, entries.get(name), *counts.get(name, ())) for name in [*entries, *others]]


def category_names(project: Project) -> list[str]:
    return [tally.name for tally in tally_categories(project) if tally.name]
