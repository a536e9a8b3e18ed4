from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from curation.privacy import erasers
        from evaluation.erasure import RunEraser
        from evaluation.judges import fitting, scoring
        from evaluation.navigation import ENTRIES
        from evaluation.runs import job as runs
        from evaluation.submissions import job as submissions

        for module in (runs, submissions, scoring, fitting):
            registry.register(module.KIND)
        erasers.register(RunEraser())
        navigation.register(*ENTRIES)
