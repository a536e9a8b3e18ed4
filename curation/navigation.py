from django.utils.translation import gettext_lazy as _

from benchwright.ui.navigation import Count, Section, SidebarEntry
from curation.models import Finding, SourceKind

ENTRIES = [
    SidebarEntry(
        20,
        Section.TOP,
        _("Queries"),
        "queries",
        Count(_("Rows added"), lambda project, _actor: project.tallies.total()),
    ),
    SidebarEntry(
        10,
        Section.CURATE,
        _("Ingest"),
        "ingest",
        Count(
            _("Files read"),
            lambda project, _actor: project.sources.filter(
                kind=SourceKind.QUERIES, undone_at=None
            ).count(),
        ),
    ),
    SidebarEntry(
        15,
        Section.CURATE,
        _("Privacy"),
        "privacy",
        Count(
            _("Flags to look at"),
            lambda project, _actor: (
                Finding.objects.filter(project=project, query__dropped="").of_intake().open()
            ),
        ),
    ),
    SidebarEntry(4, Section.PROJECT, _("Replies"), "replies"),
    SidebarEntry(5, Section.PROJECT, _("Prompts"), "prompts"),
]
