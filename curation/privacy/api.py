from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from benchwright.chunks import MAX_COUNT
from benchwright.items.content import ItemContent
from curation.models import Finding, IntakeRules, Query
from curation.privacy import actions
from curation.privacy.rules import configure

_LENGTH = {"min_value": 1, "max_value": MAX_COUNT, "allow_null": True, "required": False}


class RulesSerializer(serializers.ModelSerializer[IntakeRules]):
    patterns = serializers.DictField(child=serializers.CharField(), required=False)
    allowed = serializers.ListField(child=serializers.CharField(), required=False)
    languages = serializers.ListField(child=serializers.CharField(), required=False)

    class Meta:
        model = IntakeRules
        fields = ["redact", "patterns", "allowed", "min_length", "max_length", "languages"]
        extra_kwargs = {"min_length": _LENGTH, "max_length": _LENGTH}


class FindingSerializer(serializers.ModelSerializer[Finding]):
    answer = serializers.CharField(source="answer.text", allow_null=True)

    class Meta:
        model = Finding
        fields = ["id", "query", "name", "finder", "words", "marks", "note", "answer"]


class ReasonSerializer(serializers.Serializer[None]):
    reason = serializers.CharField(default="", allow_blank=True)


class Rules(ApiView):
    serializer_class = RulesSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The project's redaction settings and its filters."""
        return self.answer(IntakeRules.of(self.project))

    def patch(self, request: Request, slug: str) -> Response:
        """Changes apply to what is imported from now on."""
        return self.answer(configure(self.actor, self.project, **self.read(RulesSerializer)))


def _original_schema() -> dict[str, Any]:
    """Any of an item's fields, and the row's metadata. None is required."""
    properties = schema_of(ItemContent)["properties"]
    properties["metadata"] = schema_of(dict[str, Any])
    return {"type": "object", "properties": properties}


class QueryOriginal(ApiView):
    @extend_schema(responses={200: _original_schema()})
    def get(self, request: Request, id: int) -> Response:
        """The fields that redaction changed, as the file had them. The audit trail records this."""
        original = actions.view_original(self.actor, self.find(Query.objects.all()))
        return Response(original, headers={"Cache-Control": "no-store"})


class Findings(ListView):
    """Open flags, such as words that may be a name."""

    serializer_class = FindingSerializer
    queryset = Finding.objects.none()
    filterset_fields = ["name", "finder"]

    def rows(self) -> QuerySet[Finding]:
        return Finding.objects.filter(project=self.project).open().select_related("answer")


class DismissFinding(ApiView):
    @extend_schema(request=ReasonSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Close a flag. One that a check of the reference raised needs a reason."""
        finding = self.find(Finding.objects.all())
        actions.dismiss_finding(self.actor, finding, **self.read(ReasonSerializer))
        return Response(status=204)
