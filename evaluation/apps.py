from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.stages import base as stages
        from benchwright.ui import navigation
        from curation.erasure import erasers
        from evaluation.erasure import RunEraser
        from evaluation.judges.stage import FitStage, ScoreRatedStage
        from evaluation.navigation import TABS
        from evaluation.runs.stage import EvaluateStage
        from evaluation.submissions import actions as submissions

        stages.register(EvaluateStage(), ScoreRatedStage(), FitStage())
        registry.register(submissions.KIND)
        erasers.register(RunEraser())
        navigation.register(*TABS)
