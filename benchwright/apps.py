from django.apps import AppConfig
from django.db.models.signals import pre_migrate
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from benchwright.notices import Notice


class BenchwrightConfig(AppConfig):
    name = "benchwright"

    def ready(self) -> None:
        from benchwright.backups.actions import back_up_before_migrating
        from benchwright.ui.navigation import Count, Section, Tab, register

        Notice.reader_language = staticmethod(get_language)
        pre_migrate.connect(back_up_before_migrating, sender=self)
        active = Count(
            _("Jobs under way"),
            lambda project, _actor: project.jobs.active().count(),
            is_waiting=True,
        )
        register(
            Tab(10, Section.ACTIVITY, _("Jobs"), "jobs", active),
            Tab(20, Section.ACTIVITY, _("Audit trail"), "audit"),
            Tab(10, Section.SETTINGS, _("Project"), "project_settings"),
        )
