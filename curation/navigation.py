from django.utils.translation import gettext_lazy as _

from benchwright.ui.navigation import Count, Entry, Section
from curation.models import Finding, Pair, SourceKind, Stage

ENTRIES = [
    Entry(
        20,
        Section.TOP,
        _("Queries"),
        "queries",
        Count(_("Rows added"), lambda project, _actor: project.tallies.total()),
    ),
    Entry(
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
    Entry(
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
    Entry(
        20,
        Section.CURATE,
        _("Dedup"),
        "dedup",
        Count(
            _("Pairs to review"),
            lambda project, _actor: Pair.objects.filter(project=project).pending(),
        ),
    ),
    Entry(
        30,
        Section.CURATE,
        _("Classify"),
        "classify",
        Count(
            _("Uncategorised"),
            lambda project, _actor: project.tallies.kept().filter(category="").total(),
        ),
    ),
    Entry(35, Section.CURATE, _("Topics"), "topics"),
    Entry(37, Section.CURATE, _("Screen"), "screen"),
    Entry(38, Section.CURATE, _("Draft"), "draft"),
    Entry(4, Section.PROJECT, _("Replies"), "replies"),
    Entry(5, Section.PROJECT, _("Prompts"), "prompts"),
    Entry(
        40,
        Section.CURATE,
        _("Difficulty"),
        "difficulty",
        Count(
            _("Not scored yet"),
            lambda project, _actor: project.tallies.kept().filter(stage=Stage.INGESTED).total(),
        ),
    ),
]
