"""The side bar. Each app registers its entries when it is ready."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, role_in
from benchwright.models import Project, Role

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Section(models.IntegerChoices):
    TOP = 0, ""
    CURATE = 1, _("Curate")
    ANNOTATE = 2, _("Annotate")
    RELEASE = 3, _("Release")
    EVALUATE = 4, _("Evaluate")
    PROJECT = 5, _("Project")


@dataclass(frozen=True)
class Count:
    meaning: StrOrPromise
    # A number, or rows to count. Every page counts them, so counting stops at `_MAX_COUNTED`.
    of: Callable[[Project, Actor], int | QuerySet[Any, Any]]


@dataclass(frozen=True)
class SidebarEntry:
    position: int
    section: Section
    label: StrOrPromise
    url_name: str
    count: Count | None = None
    role: Role = Role.CURATOR


@dataclass(frozen=True)
class Link:
    entry: SidebarEntry
    url: str
    count: str


_MAX_COUNTED = 999
_ENTRIES: dict[str, SidebarEntry] = {}


def register(*entries: SidebarEntry) -> None:
    _ENTRIES.update({entry.url_name: entry for entry in entries})


def links(actor: Actor, project: Project) -> list[Link]:
    curator = role_in(actor, project) == Role.CURATOR
    return [
        Link(
            entry,
            reverse(entry.url_name, args=[project.slug]),
            _format_count(entry.count.of(project, actor)) if entry.count else "",
        )
        for entry in sorted(_ENTRIES.values(), key=lambda entry: (entry.section, entry.position))
        if curator or entry.role == Role.ANNOTATOR
    ]


def _format_count(count: int | QuerySet[Any, Any]) -> str:
    if not isinstance(count, int):
        count = count.order_by()[: _MAX_COUNTED + 1].count()
        if count > _MAX_COUNTED:
            return f"{_MAX_COUNTED}+"
    return f"{count:,}" if count else ""
