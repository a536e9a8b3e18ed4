from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.editing.actions import replace_finding, restore_revision
from benchwright.api.views import ApiView
from benchwright.chunks import MAX_COUNT
from curation.models import Finding, Query
from curation.queries.serializers import QuerySerializer


class ReplaceFinding(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Put a placeholder where the flagged words are."""
        return self.answer(replace_finding(self.actor, self.find(Finding.objects.all())))


class RestoreSerializer(serializers.Serializer[None]):
    revision = serializers.IntegerField(help_text="The newest revision that you read.")
    number = serializers.IntegerField(min_value=1, max_value=MAX_COUNT, help_text="The one wanted.")


class RestoreRevision(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=RestoreSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Bring back an earlier revision's text, as a new one. A stale `revision` gets 409."""
        query = self.find(Query.objects.all())
        return self.answer(restore_revision(self.actor, query, **self.read(RestoreSerializer)))
