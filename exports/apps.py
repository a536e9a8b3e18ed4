from django.apps import AppConfig


class ExportsConfig(AppConfig):
    name = "exports"

    def ready(self) -> None:
        from benchwright.stages import base as stages
        from benchwright.ui import navigation
        from curation.erasure import erasers
        from curation.record import ids
        from exports.adopt.stage import AdoptStage
        from exports.navigation import TABS
        from exports.releases.erasure import ReleaseEraser
        from exports.releases.lineage import queries_in

        stages.register(AdoptStage())
        erasers.register(ReleaseEraser())
        ids.register(queries_in)
        navigation.register(*TABS)
