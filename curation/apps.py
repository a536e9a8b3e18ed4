from django.apps import AppConfig


class CurationConfig(AppConfig):
    name = "curation"

    def ready(self) -> None:
        from benchwright.jobs import chunks, registry
        from benchwright.stages import base as stages
        from benchwright.ui import navigation
        from curation.classify.stage import ClassifyStage
        from curation.dedup.stage import DedupStage
        from curation.difficulty.stage import DifficultyStage, KeepStage
        from curation.draft import DraftStage
        from curation.erasure import erasers
        from curation.inference.dispatcher import RequestDispatcher
        from curation.inference.generating import Generation
        from curation.inference.judges.rating import RatingWork
        from curation.ingest.stage import IngestStage
        from curation.navigation import TABS
        from curation.record.stage import RecordStage
        from curation.screen import ScreenStage
        from curation.sources import undoing
        from curation.topics.stage import TopicsStage
        from curation.vectors import Embedding

        chunks.register(Embedding, Generation, RatingWork, RequestDispatcher)
        stages.register(
            IngestStage(),
            DedupStage(),
            ClassifyStage(),
            TopicsStage(),
            ScreenStage(),
            DraftStage(),
            RecordStage(),
            DifficultyStage(),
            KeepStage(),
        )
        registry.register(undoing.KIND)
        erasers.register(erasers.CurationEraser())
        navigation.register(*TABS)
