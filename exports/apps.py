from django.apps import AppConfig


class ExportsConfig(AppConfig):
    name = "exports"

    def ready(self) -> None:
        from benchwright.ui import navigation
        from exports.navigation import ENTRIES

        navigation.register(*ENTRIES)
