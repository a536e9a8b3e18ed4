from django.apps import AppConfig


class ExportsConfig(AppConfig):
    name = "exports"

    def ready(self) -> None:
        from annotation.team.reverifying import HOLDERS
        from benchwright.stages import base as stages
        from benchwright.ui import navigation
        from curation.erasure import erasers
        from curation.record import ids
        from exports.adopt.stage import AdoptStage
        from exports.navigation import TABS
        from exports.releases.erasure import ReleaseEraser
        from exports.releases.lineage import queries_in
        from exports.sets.holding import count_in_releases, count_in_sets

        stages.register(AdoptStage())
        erasers.register(ReleaseEraser())
        ids.register(queries_in)
        HOLDERS.update(sets=count_in_sets, releases=count_in_releases)
        navigation.register(*TABS)
