from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, FileView
from benchwright.jobs.api import JobSerializer, JobView
from benchwright.judging.raters import HUMAN
from curation.arguments import names
from curation.asking.api import AskingView, DryRunSerializer
from curation.judges.choosing import working_judges
from evaluation.agreement.marks import raters_of
from evaluation.judges import actions
from evaluation.judges.training import download_training_data


class ScoreRatedSerializer(DryRunSerializer):
    judge = serializers.CharField()
    against = serializers.CharField(default=HUMAN)
    without_reference = serializers.BooleanField(default=False)


class FitSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    to = serializers.CharField(default=HUMAN, help_text="The rater to learn from.")


class TrainingDataSerializer(serializers.Serializer[None]):
    raters = serializers.CharField(default="", help_text="A,B. Else people and every model.")


class Judges(ApiView):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, slug: str) -> Response:
        """Who can judge, who has rated, and the fitted judges with their weights."""
        project = self.project
        known = {"judges": working_judges(project), "raters": raters_of(project)}
        return Response({**known, "fitted": actions.fitted_judges(project)})


class ScoreRated(AskingView):
    @extend_schema(request=ScoreRatedSerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Have a judge score the answers that another rater has."""
        return self.run_stage(ScoreRatedSerializer, actions.score_rated, actions.preview_scoring)


class Fit(JobView):
    @extend_schema(request=FitSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Fit the builtin scorer to a rater, under a new name."""
        project, how = self.project, self.read(FitSerializer)
        return self.answer(actions.fit_judge(self.actor, project, **how), 202)


class TrainingData(FileView):
    @extend_schema(parameters=[TrainingDataSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request, slug: str) -> FileResponse:
        """Critiques and people's ratings as chats, split by question."""
        project, given = self.project, self.read_query(TrainingDataSerializer)
        return download_training_data(self.actor, project, names(given["raters"]))
