from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, FileView
from benchwright.text import split_names
from curation.inference.judges.choosing import working_judges
from evaluation.agreement.ratings import raters_of
from evaluation.judges.fitting import fitted_judges
from evaluation.judges.training import download_training_data


class TrainingDataSerializer(serializers.Serializer[None]):
    raters = serializers.CharField(default="", help_text="A,B. Else people and every model.")


class Judges(ApiView):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, slug: str) -> Response:
        """Who can judge, who has rated, and the fitted judges with their weights."""
        project = self.project
        known = {"judges": working_judges(project), "raters": raters_of(project)}
        return Response({**known, "fitted": fitted_judges(project)})


class TrainingData(FileView):
    @extend_schema(parameters=[TrainingDataSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request, slug: str) -> FileResponse:
        """Critiques and people's ratings as chats, split by question."""
        project = self.project
        given = self.read_query(TrainingDataSerializer)
        return download_training_data(self.actor, project, split_names(given["raters"]))
