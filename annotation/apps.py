from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.navigation import ENTRIES
        from annotation.routing import route_job, run_job
        from benchwright.jobs import registry
        from benchwright.ui import navigation

        registry.register(route_job.KIND)
        registry.register(run_job.KIND)
        navigation.register(*ENTRIES)
