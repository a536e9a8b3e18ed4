from django.apps import AppConfig


class ExportsConfig(AppConfig):
    name = "exports"

    def ready(self) -> None:
        from benchwright.ui import navigation
        from curation.privacy import erasure
        from exports.navigation import ENTRIES
        from exports.releases.erasure import erase_items

        erasure.register(erase_items)
        navigation.register(*ENTRIES)
