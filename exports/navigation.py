from django.utils.translation import gettext_lazy as _

from benchwright.ui.navigation import Count, Entry, Section

ENTRIES = [
    Entry(
        10,
        Section.RELEASE,
        _("Sets"),
        "sets",
        Count(
            _("Sets not released yet"),
            lambda project, _actor: project.sets.filter(releases=None).count(),
        ),
    ),
    Entry(
        20,
        Section.RELEASE,
        _("Releases"),
        "releases",
        Count(_("Releases"), lambda project, _actor: project.releases.count()),
    ),
    Entry(30, Section.RELEASE, _("Errata"), "errata"),
    Entry(27, Section.PROJECT, _("Publishing"), "publishing"),
]
