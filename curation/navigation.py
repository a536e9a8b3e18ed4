from django.utils.translation import gettext_lazy as _

from benchwright.ui.navigation import Count, Section, Tab
from curation.models import Finding, SourceKind

TABS = [
    Tab(10, Section.QUERIES, _("Queries"), "queries"),
    Tab(
        10,
        Section.IMPORT,
        _("Logs"),
        "ingest",
        Count(
            _("Files read"),
            lambda project, _actor: project.sources.filter(
                kind=SourceKind.QUERIES, undone_at=None
            ).count(),
        ),
    ),
    Tab(
        10,
        Section.CLEAN_UP,
        _("Privacy"),
        "privacy",
        Count(
            _("Flags to look at"),
            lambda project, _actor: (
                Finding.objects.filter(project=project, query__dropped="").of_intake().open()
            ),
        ),
    ),
    Tab(40, Section.HARD_QUESTIONS, _("Replies"), "replies"),
    Tab(50, Section.HARD_QUESTIONS, _("Prompts"), "prompts"),
    Tab(30, Section.IMPORT, _("Rules"), "rules"),
]
