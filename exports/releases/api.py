from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, FileView, ListView
from benchwright.models import Role
from curation.privacy.api import ReasonSerializer
from curation.queries.serializers import EvidenceSerializer, ShowsContent
from exports.formats import DEFAULT_FORMAT, FORMAT_CHOICES
from exports.models import Release, ReleaseItem
from exports.releases.actions import withdraw_release
from exports.releases.card import card_of
from exports.releases.card_record import CardRecord
from exports.releases.exporting import Options, download_release, try_export
from exports.releases.lineage import find_release


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    items = serializers.IntegerField(source="size")
    set = serializers.CharField(source="set.name", allow_null=True, help_text="Null if adopted.")

    class Meta:
        model = Release
        fields = [
            *("version", "set", "items", "sha256", "created_at"),
            *("withdrawn_at", "withdrawn_because", "erased"),
        ]


class ItemSerializer(ShowsContent):
    content_source = "item"

    question_id = serializers.JSONField(source="item.question_id")
    query = serializers.IntegerField(source="query_id")
    split = serializers.CharField()
    metadata = serializers.DictField(source="item.metadata", help_text="What was released of it.")
    evidences = EvidenceSerializer(source="item.as_dict.evidences", many=True, allow_null=True)


class ExportSerializer(serializers.Serializer[None]):
    format = serializers.ChoiceField(FORMAT_CHOICES, default=DEFAULT_FORMAT)
    references = serializers.BooleanField(default=True, help_text="False for a hidden test set.")
    private = serializers.BooleanField(default=False, help_text="Include the private split.")
    withdrawn = serializers.BooleanField(default=False, help_text="Even if it is withdrawn.")


class ExportedSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.CharField())
    items = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())
    private_items = serializers.IntegerField()
    archive = serializers.CharField(help_text="The download's name. It tells of private items.")


@extend_schema_field(schema_of(CardRecord))
class CardRecordField(serializers.DictField):
    pass


class CardSerializer(serializers.Serializer[Any]):
    record = CardRecordField()
    markdown = serializers.CharField()


class ReleaseView(ApiView):
    serializer_class: type[serializers.BaseSerializer[Any]] = ReleaseSerializer

    @property
    def release(self) -> Release:
        return find_release(self.project, self.kwargs["version"])

    @property
    def export_options(self) -> Options:
        return Options(**self.read_query(ExportSerializer))


class ReleaseDetail(ReleaseView):
    role = Role.VIEWER

    def get(self, request: Request, slug: str, version: str) -> Response:
        return self.answer(self.release)


class Card(ReleaseView):
    role = Role.VIEWER
    serializer_class = CardSerializer

    def get(self, request: Request, slug: str, version: str) -> Response:
        """Its data card."""
        record = self.release.record
        return self.answer({"record": record, "markdown": card_of(record)})


class Withdraw(ReleaseView):
    @extend_schema(request=ReasonSerializer)
    def post(self, request: Request, slug: str, version: str) -> Response:
        """Mark it as not to be used. Its items and its hash stay."""
        return self.answer(
            withdraw_release(self.actor, self.release, **self.read(ReasonSerializer))
        )


class ReleaseItems(ReleaseView, ListView):
    serializer_class = ItemSerializer
    queryset = ReleaseItem.objects.none()

    def rows(self) -> QuerySet[ReleaseItem]:
        return self.release.items.all()


class TryExport(ReleaseView, FileView):
    serializer_class = ExportedSerializer

    @extend_schema(parameters=[ExportSerializer])
    def get(self, request: Request, slug: str, version: str) -> Response:
        """What a download would hold, and what its consumer cannot take."""
        return self.answer(try_export(self.actor, self.release, self.export_options))


class Download(ReleaseView, FileView):
    @extend_schema(
        parameters=[ExportSerializer], responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, slug: str, version: str) -> FileResponse:
        """What `export` writes, as a zip archive."""
        return download_release(self.actor, self.release, self.export_options)
