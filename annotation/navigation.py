from django.utils.translation import gettext_lazy as _

from annotation.models import TaskKind
from annotation.tasks.queue import available_tasks
from benchwright.models import Role
from benchwright.ui.navigation import Count, Section, Tab


def _queue(position: int, section: Section, kind: TaskKind, role: Role) -> Tab:
    count = Count(
        _("Tasks open to you"),
        lambda project, actor: available_tasks(actor, project).filter(kind=kind),
        is_waiting=True,
    )
    return Tab(position, section, kind.label, kind.value, count, role)


TABS = [
    _queue(10, Section.ANNOTATE, TaskKind.WRITE, Role.ANNOTATOR),
    _queue(20, Section.ANNOTATE, TaskKind.VERIFY, Role.ANNOTATOR),
    Tab(40, Section.ANNOTATE, _("New question"), "questions", role=Role.ANNOTATOR),
    Tab(50, Section.ANNOTATE, _("Library"), "library", role=Role.ANNOTATOR),
    _queue(10, Section.REVIEW, TaskKind.ADJUDICATE, Role.CURATOR),
    Tab(10, Section.TEAM, _("Progress"), "progress"),
    Tab(20, Section.TEAM, _("Tasks"), "tasks"),
    Tab(30, Section.TEAM, _("Members"), "members"),
    Tab(40, Section.TEAM, _("Controls"), "controls"),
    Tab(20, Section.SETTINGS, _("Policy"), "policy"),
]
