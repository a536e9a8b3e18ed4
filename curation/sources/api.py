from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import FileView, ListView
from benchwright.jobs.api import JobSerializer, JobView
from curation.models import Rejection, Source, TemplatePart
from curation.models.sources import COUNTS
from curation.sources.rejections import download_rejections
from curation.sources.undoing import undo_import


class TemplatePartSerializer(serializers.ModelSerializer[TemplatePart]):
    class Meta:
        model = TemplatePart
        fields = ["side", "text", "rows"]


class SourceSerializer(serializers.ModelSerializer[Source]):
    templates = TemplatePartSerializer(
        many=True, help_text="The texts with which many of its questions begin or end."
    )

    class Meta:
        model = Source
        fields = [
            "id",
            "kind",
            "name",
            "format",
            "encoding",
            "columns",
            *COUNTS,
            "created_at",
            "undone_at",
            "templates",
        ]


class RejectionSerializer(serializers.ModelSerializer[Rejection]):
    class Meta:
        model = Rejection
        fields = ["line", "reason", "excerpt"]


class Sources(ListView):
    """Each reading of a file, with its counts."""

    serializer_class = SourceSerializer
    queryset = Source.objects.none()

    def rows(self) -> QuerySet[Source]:
        return self.project.sources.prefetch_related("templates")


class Rejections(ListView):
    """The rows of a file that could not be used."""

    serializer_class = RejectionSerializer
    queryset = Rejection.objects.none()

    def rows(self) -> QuerySet[Rejection]:
        return self.find(Source.objects.all()).rejections.all()


class DownloadRejections(FileView):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, id: int) -> StreamingHttpResponse:
        """The rejected rows as CSV, redacted."""
        return download_rejections(self.find(Source.objects.all()))


class UndoImport(JobView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Remove a log's queries. If a person has worked on any, the answer is 409."""
        return self.answer(undo_import(self.actor, self.find(Source.objects.all())), 202)
