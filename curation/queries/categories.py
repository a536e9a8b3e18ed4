"""A project's queries, counted by category."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Count, Q
from django.utils.translation import gettext as _

from benchwright.errors import Refused
from benchwright.models import Project
from curation.models import Category, Origin
from curation.models.queries import PASSED_OVER
from curation.readers.columns import MAX_LABEL_CHARACTERS


@dataclass(frozen=True)
class CategoryCount:
    name: str
    # None for a label that only the log has.
    entry: Category | None
    kept: int = 0
    guessed: int = 0


def count_categories(project: Project) -> list[CategoryCount]:
    """The taxonomy's categories in its own order, then other labels, then the uncategorised."""
    kept = Q(dropped="")
    groups = (
        project.queries.contenders()
        .order_by()
        .values("revision__category")
        .annotate(
            kept=Count("pk", filter=kept),
            guessed=Count("pk", filter=kept & Q(revision__category_origin=Origin.MODEL)),
        )
    )
    counts = {group["revision__category"]: group for group in groups}
    entries = {entry.name: entry for entry in project.categories.filter(parent=None)}
    others = sorted(counts.keys() - entries.keys(), key=lambda name: (not name, name))
    result = []
    for name in [*entries, *others]:
        if group := counts.get(name):
            result.append(CategoryCount(name, entries.get(name), group["kept"], group["guessed"]))
        else:
            result.append(CategoryCount(name, entries.get(name)))
    return result


def category_names(project: Project) -> list[str]:
    """The taxonomy's, in its own order, and then other labels."""
    names = list(project.categories.filter(parent=None).values_list("name", flat=True))
    used = project.tallies.filter(dropped__in=["", *PASSED_OVER]).categories()
    return names + sorted(used - set(names))


def require_label(project: Project, category: str, subcategory: str = "") -> None:
    """With a taxonomy, a new name is far likelier a typing mistake than a new category."""
    if max(len(category), len(subcategory)) > MAX_LABEL_CHARACTERS:
        message = _("A category's name has at most %(most)d characters.")
        raise Refused(message % {"most": MAX_LABEL_CHARACTERS})
    entry = project.categories.filter(parent=None, name=category).first()
    if entry:
        name = subcategory
        names = [child.name for child in entry.subcategories.all()]
    else:
        name = category
        names = category_names(project) if project.categories.exists() else []
    if name and names:
        require_among([name], names)


def require_among(names: Iterable[str], known: Sequence[str]) -> None:
    if unknown := set(names) - set(known):
        message = _("“%(name)s” is not one of this project's categories: %(known)s.")
        raise Refused(message % {"name": min(unknown), "known": ", ".join(known[:20]) or "—"})
