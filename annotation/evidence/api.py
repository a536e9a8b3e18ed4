from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.evidence.sources import citations_in
from benchwright.api.views import ApiView
from curation.models import Query


class CitedSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()
    quote = serializers.CharField()
    found = serializers.BooleanField(allow_null=True, help_text="Null if its source was not read.")
    snapshot = serializers.CharField(source="snapshot.text", allow_null=True)
    error = serializers.CharField(source="snapshot.error", allow_null=True)
    fetched_at = serializers.DateTimeField(source="snapshot.fetched_at", allow_null=True)


class Evidence(ApiView):
    queryset = Query.objects.none()
    pagination_class = None

    @extend_schema(responses=CitedSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """A query's evidence, with the snapshots of its pages."""
        content = self.find(Query.objects.all()).current
        return Response(CitedSerializer(citations_in(content), many=True).data)
