from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.audit import criteria, meaning, recheck
        from annotation.audit.job import Trials
        from annotation.audit.stage import AuditStage
        from annotation.checks.catalogue import CHECKS
        from annotation.checks.text.claims import parse_claims
        from annotation.erasure import WorkEraser
        from annotation.library import job as library
        from annotation.navigation import TABS
        from annotation.routing.route import RouteStage
        from annotation.tasks.areas import follow_mapping, follow_rename
        from benchwright.jobs import chunks, registry
        from benchwright.stages import base as stages
        from benchwright.ui import navigation
        from curation.classify.editing import FOLLOWERS
        from curation.classify.mapping import MAPPING_FOLLOWERS
        from curation.erasure import erasers
        from curation.inference.calls import READERS
        from curation.models.findings import DOUBTS, LABELS

        stages.register(RouteStage(), AuditStage())
        for kind in (recheck.KIND, meaning.KIND, criteria.KIND, library.KIND):
            registry.register(kind)
        chunks.register(meaning.ClaimReader, library.PassageEmbedding, Trials)
        READERS["claims"] = parse_claims
        DOUBTS.update({name: check.doubt for name, check in CHECKS.items() if check.doubt})
        LABELS.update({name: check.label for name, check in CHECKS.items()})
        FOLLOWERS.add(follow_rename)
        MAPPING_FOLLOWERS.add(follow_mapping)
        erasers.register(WorkEraser())
        navigation.register(*TABS)
