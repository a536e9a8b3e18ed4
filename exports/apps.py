from django.apps import AppConfig


class ExportsConfig(AppConfig):
    name = "exports"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from curation.privacy import erasers
        from curation.record import ids
        from exports.adopt import job as adopt
        from exports.navigation import ENTRIES
        from exports.releases.erasure import ReleaseEraser
        from exports.releases.lineage import queries_in

        registry.register(adopt.KIND)
        erasers.register(ReleaseEraser())
        ids.register(queries_in)
        navigation.register(*ENTRIES)
