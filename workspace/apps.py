from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WorkspaceConfig(AppConfig):
    name = "workspace"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.models import Role
        from benchwright.stages import base as stages
        from benchwright.ui.navigation import Section, Tab, register
        from workspace.run import SAMPLE, RunStage

        stages.register(RunStage())
        registry.register(SAMPLE)
        register(Tab(10, Section.OVERVIEW, _("Overview"), "overview", role=Role.ANNOTATOR))
        register(Tab(15, Section.REVIEW, _("Doubts"), "doubts"))
