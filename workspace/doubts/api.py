from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView
from benchwright.models import Project
from curation.doubt.doubts import clear_doubt
from curation.models import Query
from curation.privacy.api import ReasonSerializer
from workspace.doubts.queue import DoubtfulReference, described, doubts_in


class DoubtSerializer(serializers.Serializer[DoubtfulReference]):
    query = serializers.IntegerField(source="query.pk")
    doubt = serializers.FloatField(source="doubt.value")
    reasons = serializers.ListField(source="doubt.reasons", child=serializers.CharField())
    question = serializers.CharField(source="query.current.posed")
    reference = serializers.CharField(source="query.current.reference")
    preferred = serializers.CharField(help_text="What the opposing models answer.")
    version = serializers.CharField(source="item.release.version", allow_null=True)
    question_id = serializers.CharField(
        source="item.question_id", allow_null=True, help_text="In that version, for an erratum."
    )


class DoubtsSerializer(serializers.Serializer[dict[str, object]]):
    count = serializers.IntegerField()
    doubts = DoubtSerializer(many=True)


class DoubtOptionsSerializer(serializers.Serializer[None]):
    version = serializers.CharField(default="", help_text="Only the items of this release.")
    limit = serializers.IntegerField(default=50, min_value=1, max_value=500)


def listed_doubts(project: Project, version: str, limit: int) -> DoubtsSerializer:
    found = doubts_in(project, version)
    return DoubtsSerializer({"count": len(found), "doubts": described(found[:limit], version)})


class Doubts(ApiView):
    @extend_schema(parameters=[DoubtOptionsSerializer], responses=DoubtsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The most doubtful references, with the reasons."""
        project = self.project
        return Response(listed_doubts(project, **self.read_filters(DoubtOptionsSerializer)).data)


class ClearDoubt(ApiView):
    @extend_schema(request=ReasonSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Say why the reference is right. That overrules the panel, and dismisses its checks."""
        query = self.find(Query.objects.all())
        clear_doubt(self.actor, query, self.read(ReasonSerializer).get("reason", ""))
        return Response(status=204)
