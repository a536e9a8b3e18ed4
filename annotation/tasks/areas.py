"""A member's areas (categories or subcategories) and languages, which limit their tasks."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from annotation.models import Policy
from benchwright.errors import Refused
from benchwright.models import Membership, Project
from curation.models.queries import LANGUAGE_NAMES
from curation.queries.categories import category_names, require_among

LANGUAGES = {code: name for code, name in LANGUAGE_NAMES.items() if code != "und"}


def area_names(project: Project) -> list[str]:
    """Categories first, then the subcategories of the taxonomy and of the logs."""
    listed = project.categories.exclude(parent=None).values_list("name", flat=True)
    used = project.queries.kept().order_by().values_list("revision__subcategory", flat=True)
    names = [*category_names(project), *listed, *sorted(used.distinct())]
    return list(dict.fromkeys(filter(None, names)))


def require_areas(project: Project, names: Collection[str]) -> None:
    """A misspelt area would leave someone with an empty queue."""
    if names:
        require_among(names, area_names(project))


def require_languages(codes: Collection[str]) -> None:
    if unknown := set(codes) - LANGUAGES.keys():
        message = _("“%(code)s” is not one of the languages %(known)s.")
        raise Refused(message % {"code": min(unknown), "known": ", ".join(LANGUAGES)})


def matches_areas(member: Membership) -> Q:
    """A filter on tasks. One with no category, or no known language, matches every member."""
    fits = Q()
    if member.areas:
        in_category = Q(query__revision__category__in=["", *member.areas])
        fits &= in_category | Q(query__revision__subcategory__in=member.areas)
    if member.languages:
        fits &= Q(query__language__in=["und", *member.languages])
    return fits


def follow_rename(project: Project, old: str, new: str) -> None:
    """Carry a category's new name into members' areas, invitations and the policy."""
    # Two categories may each have a subcategory of the old name.
    old_still_used = project.categories.filter(name=old).count() > 1
    removed = {new} if old_still_used else {old, new}
    for row, field in _lists_of_areas(project):
        names = getattr(row, field)
        if old in names:
            kept = [name for name in names if name not in removed]
            setattr(row, field, [*kept, new])
            row.save(update_fields=[field])


def follow_mapping(project: Project, label: str, area: str) -> None:
    """Add the area wherever the label is listed. The label stays, as some queries may keep it."""
    for row, field in _lists_of_areas(project):
        names = getattr(row, field)
        if label in names and area not in names:
            setattr(row, field, [*names, area])
            row.save(update_fields=[field])


def _lists_of_areas(project: Project) -> list[tuple[Any, str]]:
    """Each row that lists areas, with the name of that field."""
    rows = [(row, "areas") for row in (*project.memberships.all(), *project.join_links.all())]
    policy = Policy.of(project)
    return [*rows, (policy, "needs_evidence"), (policy, "needs_criteria")]
