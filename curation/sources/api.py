from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import CountField
from benchwright.api.views import FileView, ListView
from benchwright.jobs.api import JobSerializer, JobView
from benchwright.judging.kinds import KINDS
from curation.ingest.actions import ingest, preview_ingest
from curation.models import Rejection, Source
from curation.models.sources import COUNTS
from curation.record.actions import record
from curation.sources.rejections import download_rejections
from curation.sources.undoing import undo_import
from curation.sources.uploads import Upload, from_request


class FilesSerializer(serializers.Serializer[None]):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), source="uploads"
    )
    encoding = serializers.CharField(default="", allow_blank=True)

    def validate_files(self, files: list[Any]) -> list[Upload]:
        return from_request(files)


class ColumnsSerializer(FilesSerializer):
    column = serializers.CharField(default="", allow_blank=True)
    map = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="Each is FIELD=COLUMN, or FIELD=COLUMN,COLUMN for several.",
    )
    no_header = serializers.BooleanField(default=False, help_text="Columns go by number.")
    kind = serializers.ChoiceField(list(KINDS), required=False, help_text="Else by the columns.")


class LogSerializer(ColumnsSerializer):
    plain = serializers.BooleanField(default=False, help_text="Each line is a question.")
    all_turns = serializers.BooleanField(default=False, help_text="Take each user turn of a chat.")
    limit = CountField(help_text="Read only this many rows.")


class IngestSerializer(LogSerializer):
    dry_run = serializers.BooleanField(default=False)


class RecordSerializer(FilesSerializer):
    source = serializers.CharField(  # type: ignore[assignment]
        default="", allow_blank=True, help_text="The name of the log that the ids are from."
    )
    release = serializers.CharField(
        default="", allow_blank=True, help_text="Or the version that they are from."
    )
    model = serializers.CharField(default="", allow_blank=True, help_text="Of rows that name none.")
    rater = serializers.CharField(
        default="", allow_blank=True, help_text="Of scores that name none."
    )


class SourceSerializer(serializers.ModelSerializer[Source]):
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
        ]


class RejectionSerializer(serializers.ModelSerializer[Rejection]):
    class Meta:
        model = Rejection
        fields = ["line", "reason", "excerpt"]


class UploadView(JobView):
    parser_classes = [MultiPartParser]


class Ingest(UploadView):
    @extend_schema(request=IngestSerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Read queries from logs. A dry run answers at once with the counts, and writes nothing."""
        project, how = self.project, self.read(IngestSerializer)
        if how.pop("dry_run"):
            return Response(preview_ingest(self.actor, project, **how))
        return self.answer(ingest(self.actor, project, **how), 202)


class Record(UploadView):
    @extend_schema(request=RecordSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Take in answers or ratings that were made elsewhere."""
        return self.answer(record(self.actor, self.project, **self.read(RecordSerializer)), 202)


class Sources(ListView):
    """Each reading of a file, with its counts."""

    serializer_class = SourceSerializer
    queryset = Source.objects.none()

    def rows(self) -> QuerySet[Source]:
        return self.project.sources.all()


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
