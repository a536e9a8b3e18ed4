from typing import TypedDict

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from benchwright.chunks import MAX_COUNT
from curation.models import Query
from curation.queries import actions
from curation.queries.filters import QueryFilter
from curation.queries.serializers import QuerySerializer, with_relations


class NoteSerializer(serializers.Serializer[None]):
    note = serializers.CharField(default="", allow_blank=True)


class SelectionSerializer(serializers.Serializer[None]):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=MAX_COUNT))


class NotedSelectionSerializer(SelectionSerializer, NoteSerializer):
    pass


class DroppedCount(TypedDict):
    dropped: int


class RestoredCount(TypedDict):
    restored: int


class Queries(ListView):
    """All queries, dropped ones too."""

    serializer_class = QuerySerializer
    queryset = Query.objects.none()
    filterset_class = QueryFilter

    def rows(self) -> QuerySet[Query]:
        return with_relations(self.project.queries.all())

    def known_count(self) -> int:
        return self.project.tallies.total()


class DropQuery(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=NoteSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Take a query out of the funnel."""
        query = self.find(Query.objects.all())
        return self.answer(actions.drop_query(self.actor, query, **self.read(NoteSerializer)))


class RestoreQuery(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Undo a query's drop. No rerun drops it for that reason again."""
        return self.answer(actions.restore_query(self.actor, self.find(Query.objects.all())))


class DropQueries(ApiView):
    @extend_schema(request=NotedSelectionSerializer, responses={200: schema_of(DroppedCount)})
    def post(self, request: Request, slug: str) -> Response:
        """Drop those of the queries that are kept. Answers with the count, as `dropped`."""
        project = self.project
        fields = self.read(NotedSelectionSerializer)
        queries = actions.find_queries(project, fields["ids"])
        count = actions.drop_queries(self.actor, project, queries, fields["note"])
        return Response(DroppedCount(dropped=count))


class RestoreQueries(ApiView):
    @extend_schema(request=SelectionSerializer, responses={200: schema_of(RestoredCount)})
    def post(self, request: Request, slug: str) -> Response:
        """Undo the queries' drops. Answers with the count, as `restored`."""
        queries = actions.find_queries(self.project, self.read(SelectionSerializer)["ids"])
        count = actions.restore_queries(self.actor, self.project, queries)
        return Response(RestoredCount(restored=count))
