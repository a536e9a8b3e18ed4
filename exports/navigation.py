from django.utils.translation import gettext_lazy as _

from benchwright.ui.navigation import Count, Section, SidebarEntry

ENTRIES = [
    SidebarEntry(
        10,
        Section.RELEASE,
        _("Sets"),
        "sets",
        Count(
            _("Sets not released yet"),
            lambda project, _actor: project.sets.filter(releases=None).count(),
        ),
    ),
    SidebarEntry(
        20,
        Section.RELEASE,
        _("Releases"),
        "releases",
        Count(_("Releases"), lambda project, _actor: project.releases.count()),
    ),
    SidebarEntry(30, Section.RELEASE, _("Errata"), "errata"),
    SidebarEntry(27, Section.PROJECT, _("Publishing"), "publishing"),
]
