from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.audit import job, recheck
        from annotation.checks.catalogue import CHECKS
        from annotation.erasure import WorkEraser
        from annotation.navigation import ENTRIES
        from annotation.routing import route_job, run_job
        from annotation.team.areas import follow_rename
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from curation.classify.editing import FOLLOWERS
        from curation.models.findings import LABELS
        from curation.privacy import erasers

        registry.register(route_job.KIND)
        registry.register(run_job.KIND)
        registry.register(job.KIND)
        registry.register(recheck.KIND)
        LABELS.update({name: check.label for name, check in CHECKS.items()})
        FOLLOWERS.add(follow_rename)
        erasers.register(WorkEraser())
        navigation.register(*ENTRIES)
