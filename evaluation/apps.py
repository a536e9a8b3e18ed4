from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.ui import navigation
        from evaluation.judges import fitting, scoring
        from evaluation.navigation import ENTRIES
        from evaluation.runs import job as runs
        from evaluation.submissions import job as submissions

        for module in (runs, submissions, scoring, fitting):
            registry.register(module.KIND)
        navigation.register(*ENTRIES)
