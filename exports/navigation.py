from django.utils.translation import gettext_lazy as _

from benchwright.models import Role
from benchwright.ui.navigation import Count, Section, Tab

TABS = [
    Tab(
        10,
        Section.SETS,
        _("Sets"),
        "sets",
        Count(
            _("Sets not released yet"),
            lambda project, _actor: project.sets.exclude(releases__is_published=True).count(),
            is_waiting=True,
        ),
    ),
    Tab(
        10,
        Section.RELEASES,
        _("Releases"),
        "releases",
        Count(_("Releases"), lambda project, _actor: project.releases.count()),
        Role.VIEWER,
    ),
    Tab(20, Section.RELEASES, _("Errata"), "errata"),
    Tab(30, Section.SETTINGS, _("Publishing"), "publishing"),
    Tab(30, Section.RELEASES, _("Adopt a benchmark"), "adopt"),
]
