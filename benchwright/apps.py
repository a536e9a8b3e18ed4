from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class BenchwrightConfig(AppConfig):
    name = "benchwright"

    def ready(self) -> None:
        from benchwright.ui.navigation import Count, Entry, Section, register

        active = Count(_("Jobs under way"), lambda project, _actor: project.jobs.active().count())
        register(
            Entry(10, Section.PROJECT, _("Jobs"), "jobs", active),
            Entry(30, Section.PROJECT, _("Audit trail"), "audit"),
        )
