from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, FileView, ListView
from curation.queries.serializers import EvidenceSerializer
from exports.models import Release, ReleaseItem
from exports.releases.actions import cut_release, find_release
from exports.releases.exporting import download_release
from exports.sets.actions import find_set


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    items = serializers.IntegerField(source="size")
    set = serializers.CharField(source="set.name", allow_null=True)

    class Meta:
        model = Release
        fields = ["version", "set", "items", "sha256", "created_at", "withdrawn_at"]


class NewReleaseSerializer(serializers.Serializer[None]):
    version = serializers.CharField()
    set = serializers.CharField(help_text="The name of an approved set.")


class ItemSerializer(serializers.Serializer[ReleaseItem]):
    question_id = serializers.JSONField(source="item.question_id")
    query = serializers.IntegerField(source="query_id")
    category = serializers.CharField(source="item.category")
    subcategory = serializers.CharField(source="item.subcategory")
    question = serializers.CharField(source="item.question")
    reference = serializers.CharField(source="item.reference")
    evidences = EvidenceSerializer(source="item.evidences", many=True)


class Releases(ListView):
    serializer_class = ReleaseSerializer
    queryset = Release.objects.none()

    def rows(self) -> QuerySet[Release]:
        return self.project.releases.select_related("set")

    @extend_schema(request=NewReleaseSerializer, responses={201: ReleaseSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Freeze an approved set as a version."""
        project, fields = self.project, self.read(NewReleaseSerializer)
        release = cut_release(self.actor, find_set(project, fields["set"]), fields["version"])
        return self.answer(release, 201)


class ReleaseDetail(ApiView):
    serializer_class = ReleaseSerializer

    def get(self, request: Request, slug: str, version: str) -> Response:
        return self.answer(find_release(self.project, version))


class ReleaseItems(ListView):
    serializer_class = ItemSerializer
    queryset = ReleaseItem.objects.none()

    def rows(self) -> QuerySet[ReleaseItem]:
        return find_release(self.project, self.kwargs["version"]).items.all()


class Download(FileView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, version: str) -> FileResponse:
        """What `export` writes, as a zip archive."""
        return download_release(self.actor, find_release(self.project, version))
