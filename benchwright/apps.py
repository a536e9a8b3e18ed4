from django.apps import AppConfig
from django.db.models.signals import pre_migrate
from django.utils.translation import gettext_lazy as _


class BenchwrightConfig(AppConfig):
    name = "benchwright"

    def ready(self) -> None:
        from benchwright.backups.actions import back_up_before_migrating
        from benchwright.ui.navigation import Count, Section, SidebarEntry, register

        pre_migrate.connect(back_up_before_migrating, sender=self)
        active = Count(_("Jobs under way"), lambda project, _actor: project.jobs.active().count())
        register(
            SidebarEntry(10, Section.PROJECT, _("Jobs"), "jobs", active),
            SidebarEntry(30, Section.PROJECT, _("Audit trail"), "audit"),
        )
