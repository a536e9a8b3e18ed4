from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from curation.models import Query
from curation.queries import actions
from curation.queries.filters import QueryFilter
from curation.queries.serializers import QuerySerializer, with_relations


class NoteSerializer(serializers.Serializer[None]):
    note = serializers.CharField(default="", allow_blank=True)


class Queries(ListView):
    """All queries, dropped ones too."""

    serializer_class = QuerySerializer
    queryset = Query.objects.none()
    filterset_class = QueryFilter

    def rows(self) -> QuerySet[Query]:
        return with_relations(self.project.queries.all())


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
