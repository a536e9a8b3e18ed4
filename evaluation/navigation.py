from django.utils.translation import gettext_lazy as _

from benchwright.models import Role
from benchwright.ui.navigation import Count, Section, Tab
from evaluation.rating.tasks import count_open

TABS = [
    Tab(
        35,
        Section.ANNOTATE,
        _("Rate"),
        "rate",
        Count(
            _("Tasks open to you"),
            lambda project, actor: count_open(actor, project),
            is_waiting=True,
        ),
        Role.ANNOTATOR,
    ),
    Tab(10, Section.EVALUATE, _("Leaderboard"), "leaderboards", role=Role.VIEWER),
    Tab(15, Section.EVALUATE, _("Trend"), "trend", role=Role.VIEWER),
    Tab(30, Section.EVALUATE, _("Submissions"), "submissions", role=Role.ANNOTATOR),
    Tab(40, Section.EVALUATE, _("Judges"), "agreement"),
]
