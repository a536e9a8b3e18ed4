from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class CurationConfig(AppConfig):
    name = "curation"

    def ready(self) -> None:
        from benchwright.database.upgrading import prepared
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from curation import tallying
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
        pre_migrate.connect(tallying.remove_triggers, sender=self)
        post_migrate.connect(tallying.install_triggers, sender=self)
        prepared.connect(tallying.install_triggers)
