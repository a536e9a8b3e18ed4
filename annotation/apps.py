from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.erasure import erase_work
        from annotation.navigation import ENTRIES
        from annotation.routing import route_job, run_job
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from curation.privacy import erasure

        registry.register(route_job.KIND)
        registry.register(run_job.KIND)
        erasure.register(erase_work)
        navigation.register(*ENTRIES)
