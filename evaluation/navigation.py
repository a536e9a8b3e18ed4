from django.utils.translation import gettext_lazy as _

from benchwright.models import Role
from benchwright.ui.navigation import Count, Section, SidebarEntry
from evaluation.rating.tasks import count_open

ENTRIES = [
    SidebarEntry(
        35,
        Section.ANNOTATE,
        _("Rate"),
        "rate",
        Count(_("Tasks open to you"), lambda project, actor: count_open(actor, project)),
        Role.ANNOTATOR,
    ),
    SidebarEntry(20, Section.EVALUATE, _("Leaderboard"), "leaderboards", role=Role.ANNOTATOR),
    SidebarEntry(30, Section.EVALUATE, _("Submissions"), "submissions", role=Role.ANNOTATOR),
    SidebarEntry(40, Section.EVALUATE, _("Judges"), "agreement"),
]
