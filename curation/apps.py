from django.apps import AppConfig


class CurationConfig(AppConfig):
    name = "curation"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from curation.classify import job as classify
        from curation.dedup import job as dedup
        from curation.difficulty import job as difficulty
        from curation.draft import job as draft
        from curation.ingest import job as ingest
        from curation.navigation import ENTRIES
        from curation.privacy import erasers
        from curation.record import job as record
        from curation.screen import job as screen
        from curation.sources import undoing
        from curation.topics import job as topics

        for job in (ingest, dedup, classify, topics, screen, draft, record, difficulty, undoing):
            registry.register(job.KIND)
        erasers.register(erasers.CurationEraser())
        navigation.register(*ENTRIES)
