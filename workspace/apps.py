from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WorkspaceConfig(AppConfig):
    name = "workspace"

    def ready(self) -> None:
        from benchwright.models import Role
        from benchwright.stages import base as stages
        from benchwright.ui.navigation import Section, SidebarEntry, register
        from workspace.run import RunStage

        stages.register(RunStage())
        register(SidebarEntry(10, Section.TOP, _("Overview"), "overview", role=Role.ANNOTATOR))
