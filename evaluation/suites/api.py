from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import Actor
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, FileView, ListView
from benchwright.chunks import MAX_COUNT
from curation.sources.options import FilesSerializer
from evaluation.models import Edition, Part, Suite
from evaluation.suites import actions, documents
from evaluation.suites.access import (
    find_edition,
    find_suite,
    require_may_change,
    require_may_create,
    visible_editions,
    visible_suites,
)
from evaluation.suites.caveats import edition_notes
from evaluation.suites.combining import Report
from evaluation.suites.report import compile_report, parts_of


class SuiteSerializer(serializers.ModelSerializer[Suite]):
    slug = serializers.CharField()
    name = serializers.CharField(default="", allow_blank=True)
    ways = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        read_only=True,
        help_text="For a model, the names that it is scored under.",
    )

    class Meta:
        model = Suite
        fields = ["slug", "name", "ways", "created_at"]


class PartSerializer(serializers.ModelSerializer[Part]):
    title = serializers.CharField()

    class Meta:
        model = Part
        fields = ["id", "ability", "title", "judge", "board"]


class EditionSerializer(serializers.ModelSerializer[Edition]):
    class Meta:
        model = Edition
        fields = ["version", "sha256", "created_at"]
        read_only_fields = ["sha256"]


@extend_schema_field(schema_of(Report))
class ReportField(serializers.DictField):
    pass


class SuiteDetailsSerializer(SuiteSerializer):
    parts = PartSerializer(many=True)
    editions = EditionSerializer(many=True)
    report = ReportField()

    class Meta(SuiteSerializer.Meta):
        fields = [*SuiteSerializer.Meta.fields, "parts", "editions", "report"]


class EditionDetailsSerializer(EditionSerializer):
    report = ReportField(help_text="As it was frozen, so an older one lacks the newer keys.")
    notes = serializers.ListField(child=serializers.CharField())

    class Meta(EditionSerializer.Meta):
        fields = [*EditionSerializer.Meta.fields, "report", "notes"]


class ImportedPartSerializer(PartSerializer):
    warnings = serializers.ListField(child=serializers.CharField())

    class Meta(PartSerializer.Meta):
        fields = [*PartSerializer.Meta.fields, "warnings"]


class AddReleaseSerializer(serializers.Serializer[None]):
    ability = serializers.CharField()
    project = serializers.CharField()
    version = serializers.CharField()
    judge = serializers.CharField(default="", allow_blank=True)
    board = serializers.IntegerField(
        default=None, allow_null=True, min_value=0, max_value=MAX_COUNT
    )


class ImportResultsSerializer(FilesSerializer):
    ability = serializers.CharField()


class WaysSerializer(serializers.Serializer[None]):
    model = serializers.CharField()
    names = serializers.ListField(child=serializers.CharField(), max_length=100)


class EditionFileSerializer(serializers.Serializer[None]):
    type = serializers.ChoiceField(list(documents.FORMATS), default="html")


def suite_details(actor: Actor, suite: Suite) -> dict[str, Any]:
    """What `SuiteDetailsSerializer` describes."""
    parts = parts_of(actor, suite)
    return {
        **SuiteSerializer(suite).data,
        "parts": PartSerializer(parts, many=True).data,
        "editions": EditionSerializer(visible_editions(actor, suite), many=True).data,
        "report": compile_report(actor, suite, parts),
    }


def edition_details(edition: Edition) -> dict[str, Any]:
    """What `EditionDetailsSerializer` describes."""
    notes = list(edition_notes(edition))
    return {**EditionSerializer(edition).data, "report": edition.report, "notes": notes}


class Suites(ListView):
    serializer_class = SuiteSerializer
    queryset = Suite.objects.none()

    def rows(self) -> QuerySet[Suite]:
        return visible_suites(self.actor)

    @extend_schema(responses={201: SuiteSerializer})
    def post(self, request: Request) -> Response:
        require_may_create(self.actor)
        return self.answer(actions.create_suite(self.actor, **self.read(SuiteSerializer)), 201)


class SuiteView(ApiView):
    @property
    def suite(self) -> Suite:
        return find_suite(self.actor, self.kwargs["suite"])

    @property
    def changeable_suite(self) -> Suite:
        """Checked before the body is read, so that a lack of rights is refused first."""
        suite = self.suite
        require_may_change(self.actor, suite)
        return suite


class SuiteDetail(SuiteView):
    @extend_schema(responses=SuiteDetailsSerializer)
    def get(self, request: Request, suite: str) -> Response:
        """Its parts, its editions, and the report as it would be frozen now."""
        return Response(suite_details(self.actor, self.suite))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, suite: str) -> Response:
        actions.delete_suite(self.actor, self.suite)
        return Response(status=204)


class Parts(SuiteView):
    serializer_class = PartSerializer

    @extend_schema(request=AddReleaseSerializer, responses={201: PartSerializer})
    def post(self, request: Request, suite: str) -> Response:
        """Add a release to an ability."""
        part = actions.add_release(
            self.actor, self.changeable_suite, **self.read(AddReleaseSerializer)
        )
        return self.answer(part, 201)


class PartDetail(SuiteView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, suite: str, id: int) -> Response:
        actions.remove_part(self.actor, self.suite, id)
        return Response(status=204)


class Imports(SuiteView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportResultsSerializer, responses={201: ImportedPartSerializer})
    def post(self, request: Request, suite: str) -> Response:
        """Import AgentBench's table of results. The answer is the part, with `warnings`."""
        part, warnings = actions.import_results(
            self.actor, self.changeable_suite, **self.read(ImportResultsSerializer)
        )
        return Response({**PartSerializer(part).data, "warnings": warnings}, 201)


class Ways(SuiteView):
    serializer_class = SuiteSerializer

    @extend_schema(request=WaysSerializer)
    def put(self, request: Request, suite: str) -> Response:
        """Have a model count with the best score among these names. No names undoes that."""
        return self.answer(
            actions.set_ways(self.actor, self.changeable_suite, **self.read(WaysSerializer))
        )


class Editions(SuiteView):
    serializer_class = EditionSerializer

    @extend_schema(responses={201: EditionSerializer})
    def post(self, request: Request, suite: str) -> Response:
        """Freeze the report as it stands."""
        edition = actions.freeze_edition(
            self.actor, self.changeable_suite, **self.read(EditionSerializer)
        )
        return self.answer(edition, 201)


class EditionDetail(SuiteView):
    @extend_schema(responses=EditionDetailsSerializer)
    def get(self, request: Request, suite: str, edition: str) -> Response:
        return Response(edition_details(find_edition(self.actor, self.suite, edition)))


class DownloadEdition(SuiteView, FileView):
    @extend_schema(
        parameters=[EditionFileSerializer],
        responses={(200, kind): str for kind in documents.FORMATS.values()},
    )
    def get(self, request: Request, suite: str, edition: str) -> HttpResponse:
        found = find_edition(self.actor, self.suite, edition)
        return documents.download(found, self.read_query(EditionFileSerializer)["type"])
