from django.apps import AppConfig
from django.db.models.signals import pre_migrate
from django.utils.translation import gettext_lazy as _


class BenchwrightConfig(AppConfig):
    name = "benchwright"

    def ready(self) -> None:
        from benchwright.backups.actions import guard_migration
        from benchwright.ui.navigation import Count, Section, SidebarEntry, register

        pre_migrate.connect(guard_migration, sender=self)
        active = Count(_("Jobs under way"), lambda project, _actor: project.jobs.active().count())
        register(
            SidebarEntry(10, Section.PROJECT, _("Jobs"), "jobs", active),
            SidebarEntry(30, Section.PROJECT, _("Audit trail"), "audit"),
        )
