from django.utils.translation import gettext_lazy as _

from annotation.models import TaskKind
from annotation.tasks.queue import available_tasks
from benchwright.models import Role
from benchwright.ui.navigation import Count, Section, SidebarEntry


def _queue_entry(position: int, kind: TaskKind, role: Role) -> SidebarEntry:
    count = Count(
        _("Tasks open to you"),
        lambda project, actor: available_tasks(actor, project).filter(kind=kind),
    )
    return SidebarEntry(position, Section.ANNOTATE, kind.label, kind.value, count, role)


ENTRIES = [
    _queue_entry(10, TaskKind.WRITE, Role.ANNOTATOR),
    _queue_entry(20, TaskKind.VERIFY, Role.ANNOTATOR),
    _queue_entry(30, TaskKind.ADJUDICATE, Role.CURATOR),
    SidebarEntry(40, Section.ANNOTATE, _("New question"), "questions", role=Role.ANNOTATOR),
    SidebarEntry(60, Section.ANNOTATE, _("Tasks"), "tasks"),
    SidebarEntry(70, Section.ANNOTATE, _("Progress"), "progress"),
    SidebarEntry(20, Section.PROJECT, _("Members"), "members"),
    SidebarEntry(25, Section.PROJECT, _("Policy"), "policy"),
]
