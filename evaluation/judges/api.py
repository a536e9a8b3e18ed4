from datetime import datetime
from typing import TypedDict, cast

from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, FileView
from benchwright.models import Project
from benchwright.text import split_names
from curation.inference.judges.choosing import working_judges
from evaluation.agreement.correlation import Correlation
from evaluation.agreement.ratings import raters_of
from evaluation.judges.fitting import fitted_judges
from evaluation.judges.training import download_training_data


class TrainingDataSerializer(serializers.Serializer[None]):
    raters = serializers.CharField(default="", help_text="A,B. Else people and every model.")


class FittedJudge(TypedDict):
    name: str
    weights: dict[str, dict[str, float]]
    created_at: datetime
    # The rater that it learnt from, and how many of that rater's questions and answers.
    to: str
    questions: int
    answers: int
    # The questions that it did not learn from, and on those, its agreement and builtin's.
    held_out: int
    fitted: Correlation
    builtin: Correlation


class JudgeList(TypedDict):
    judges: list[str]
    raters: list[str]
    fitted: list[FittedJudge]


def list_judges(project: Project) -> JudgeList:
    return {
        "judges": working_judges(project),
        "raters": raters_of(project),
        "fitted": cast(list[FittedJudge], fitted_judges(project)),
    }


class Judges(ApiView):
    @extend_schema(responses={200: schema_of(JudgeList)})
    def get(self, request: Request, slug: str) -> Response:
        """Who can judge, who has rated, and the fitted judges with their weights."""
        return Response(list_judges(self.project))


class TrainingData(FileView):
    @extend_schema(parameters=[TrainingDataSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request, slug: str) -> FileResponse:
        """Critiques and people's ratings as chats, split by question."""
        project = self.project
        given = self.read_query(TrainingDataSerializer)
        return download_training_data(self.actor, project, split_names(given["raters"]))
