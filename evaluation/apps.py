from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from exports.models import Release


def _saturated_in(release: "Release") -> dict[int, float]:
    # Imported late, as it loads numpy.
    from evaluation.leaderboard.saturation import saturated_in

    return saturated_in(release)


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        from benchwright.jobs import registry
        from benchwright.stages import base as stages
        from benchwright.ui import navigation
        from curation.erasure import erasers
        from evaluation.erasure import RunEraser
        from evaluation.judges.rejudging import RejudgeStage
        from evaluation.judges.stage import FitStage, ScoreRatedStage
        from evaluation.navigation import TABS
        from evaluation.runs.stage import EvaluateStage
        from evaluation.submissions import actions as submissions
        from exports.sets.retiring import SATURATION_FINDERS

        SATURATION_FINDERS.add(_saturated_in)
        stages.register(EvaluateStage(), RejudgeStage(), ScoreRatedStage(), FitStage())
        registry.register(submissions.KIND)
        erasers.register(RunEraser())
        navigation.register(*TABS)
