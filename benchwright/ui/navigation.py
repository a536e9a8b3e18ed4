"""The side bar's sections, and the pages that are their tabs. Each app registers its own tabs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, role_in
from benchwright.models import Project, Role

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# Rows are counted only up to this, as every page does it.
_MOST = 999


class Section(models.TextChoices):
    """The side bar's entries, in order. A new page is a tab of one of these."""

    OVERVIEW = "overview", _("Overview")
    QUERIES = "queries", _("Queries")
    IMPORT = "import", _("Import")
    CLEAN_UP = "clean-up", _("Clean up")
    HARD_QUESTIONS = "hard-questions", _("Find hard questions")
    ANNOTATE = "annotate", _("Annotate")
    REVIEW = "review", _("Review")
    TEAM = "team", _("Team")
    SETS = "sets", _("Sets")
    RELEASES = "releases", _("Releases")
    EVALUATE = "evaluate", _("Evaluate")
    ACTIVITY = "activity", _("Activity")
    SETTINGS = "settings", _("Settings")


# The side bar has a little space before each of these.
_OPENS_A_GROUP = {Section.IMPORT, Section.ANNOTATE, Section.SETS, Section.ACTIVITY}


@dataclass(frozen=True)
class Count:
    meaning: StrOrPromise
    of: Callable[[Project, Actor], int | QuerySet[Any, Any]]
    # It is work that waits. The side bar adds these up, and opens the first tab that has some.
    is_waiting: bool = False


@dataclass(frozen=True)
class Tab:
    position: int
    section: Section
    label: StrOrPromise
    url_name: str
    count: Count | None = None
    role: Role = Role.CURATOR


@dataclass
class TabLink:
    """A tab, for one person in one project."""

    tab: Tab
    actor: Actor
    project: Project
    is_current: bool = False

    @cached_property
    def url(self) -> str:
        return reverse(self.tab.url_name, args=[self.project.slug])

    @cached_property
    def _counted(self) -> tuple[int, bool]:
        """The number, and whether there are more than that."""
        found = self.tab.count.of(self.project, self.actor) if self.tab.count else 0
        if isinstance(found, int):
            return found, False
        number = found.order_by()[: _MOST + 1].count()
        return min(number, _MOST), number > _MOST

    @property
    def count(self) -> str:
        return _written(*self._counted)


@dataclass(frozen=True)
class SectionLink:
    section: Section
    tabs: list[TabLink]

    @property
    def opens_a_group(self) -> bool:
        return self.section in _OPENS_A_GROUP

    @property
    def is_current(self) -> bool:
        return any(link.is_current for link in self.tabs)

    @property
    def queues(self) -> list[TabLink]:
        return [link for link in self.tabs if link.tab.count and link.tab.count.is_waiting]

    @property
    def url(self) -> str:
        return next((link for link in self.queues if link.count), self.tabs[0]).url

    @property
    def count(self) -> str:
        counted = [link._counted for link in self.queues]
        return _written(sum(number for number, _more in counted), any(more for _n, more in counted))


_TABS: dict[str, Tab] = {}


def register(*tabs: Tab) -> None:
    _TABS.update({tab.url_name: tab for tab in tabs})


def sections_for(actor: Actor, project: Project, path: str) -> list[SectionLink]:
    """Those in which the person has a tab. `path` is the address of the page that is shown."""
    role = role_in(actor, project)
    links = [
        TabLink(tab, actor, project)
        for tab in sorted(_TABS.values(), key=lambda tab: tab.position)
        if role and role.includes(tab.role)
    ]
    # The front page's address begins every other, so the longest match is the current tab.
    matching = [link for link in links if path.startswith(link.url)]
    if matching:
        max(matching, key=lambda link: len(link.url)).is_current = True
    sections = [
        SectionLink(section, [link for link in links if link.tab.section == section])
        for section in Section
    ]
    return [section for section in sections if section.tabs]


def _written(number: int, more: bool) -> str:
    if more:
        return f"{number:,}+"
    return f"{number:,}" if number else ""
