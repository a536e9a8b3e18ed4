"""Narrowing the curators' list of tasks."""

from typing import Any

import django_filters as filters
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.models import Skip, Task, TaskKind, TaskState
from annotation.tasks.eligibility import holder_has_left
from annotation.team.progress import stranded
from benchwright.access import Actor
from benchwright.models import Project
from curation.queries.filters import has_words


def tasks_of(actor: Actor, project: Project) -> QuerySet[Task]:
    """The project's tasks, as far as this curator may see them, each with its `holder_name`."""
    tasks = with_holder_names(project, project.tasks.all())
    # A dropped query's task is out of the queue until the query is restored.
    tasks = tasks.filter(~Q(state=TaskState.OPEN) | Q(query__dropped=""))
    if actor.user is None:
        return tasks
    # A query's finished tasks would tell a curator who wrote the text that they are verifying.
    held = Task.objects.filter(holder=actor.user, state=TaskState.OPEN, kind=TaskKind.VERIFY)
    verifying = list(held.exclude(revision=None).order_by().values_list("query", flat=True))
    if verifying:
        return tasks.exclude(state=TaskState.DONE, query__in=verifying)
    return tasks


def with_holder_names(project: Project, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """`holder_name` is None for an open task whose holder was removed, as anyone can take it.

    A disabled account is still named, as the released output of `task list` has it.
    """
    abandoned = Q(state=TaskState.OPEN, holder__is_active=True) & holder_has_left(project.pk)
    return tasks.annotate(
        holder_name=Case(When(abandoned, then=None), default=F("holder__username"))
    )


def count_waiting(project: Project) -> int:
    """Count open tasks from the tallies: a query is at its open task's stage."""
    return project.tallies.kept().filter(stage__in=TaskKind.values).total()


class TaskFilter(filters.FilterSet):
    q = filters.CharFilter(label=_("Search"), method="search", max_length=1000)
    kind = filters.ChoiceFilter(label=_("Kind"), choices=TaskKind.choices, empty_label=_("Any"))
    state = filters.ChoiceFilter(label=_("State"), choices=TaskState.choices, empty_label=None)
    category = filters.CharFilter("query__revision__category", label=_("Category"))
    holder = filters.CharFilter("holder_name", "iexact", label=_("Taken by"))
    only = filters.ChoiceFilter(
        label=_("Only"),
        method="narrow",
        empty_label=_("Any"),
        choices=[
            ("held", _("Taken or reserved")),
            ("skipped", _("Skipped")),
            ("stranded", _("Open to no member")),
        ],
    )

    def __init__(self, *args: Any, project: Project | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project

    def search(self, tasks: QuerySet[Task], name: str, text: str) -> QuerySet[Task]:
        return tasks.filter(has_words(text, "query__"))

    def narrow(self, tasks: QuerySet[Task], name: str, which: str) -> QuerySet[Task]:
        assert self.project
        if which == "stranded":
            return tasks.filter(stranded(self.project))
        if which == "skipped":
            return tasks.filter(pk__in=Skip.objects.values("task"))
        leased = tasks.filter(state=TaskState.OPEN, lease_ends_at__gt=timezone.now())
        return leased.exclude(holder_has_left(self.project.pk))
