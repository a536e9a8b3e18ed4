from django.db.models import Count, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from curation.models import Query
from curation.queries.serializers import QuerySerializer, with_relations
from exports.models import QuestionSet, SetEventKind
from exports.sets import actions
from exports.sets.reviewing import review_set, waive
from exports.sets.serializers import (
    ListedSetSerializer,
    NewSetSerializer,
    SetReviewSerializer,
    SetSerializer,
    SplitsSerializer,
    WaiverSerializer,
)
from exports.sets.standing import Standing


class Sets(ListView):
    serializer_class = ListedSetSerializer
    queryset = QuestionSet.objects.none()

    def rows(self) -> QuerySet[QuestionSet]:
        return self.project.sets.annotate(size=Count("queries")).order_by("-pk")

    @extend_schema(request=NewSetSerializer, responses={201: SetSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Gather verified queries into a set."""
        created = actions.create_set(self.actor, self.project, **self.read(NewSetSerializer))
        return Response(SetSerializer(Standing(created)).data, status=201)


class SetView(ApiView):
    serializer_class = SetSerializer

    @property
    def set(self) -> QuestionSet:
        return self.find(QuestionSet.objects.all())


class SetDetail(SetView):
    def get(self, request: Request, id: int) -> Response:
        """Its balance, its checklist and its review."""
        return self.answer(Standing(self.set))

    @extend_schema(request=SplitsSerializer)
    def patch(self, request: Request, id: int) -> Response:
        actions.split_set(self.actor, self.set, **self.read(SplitsSerializer))
        return self.answer(Standing(self.set))

    def delete(self, request: Request, id: int) -> Response:
        """Only a set that was never released. Its queries stay."""
        actions.delete_set(self.actor, self.set)
        return Response(status=204)


class ReviewSet(SetView):
    kind = SetEventKind.COMMENT

    @extend_schema(request=SetReviewSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Any later change voids an approval. A request stands until its curator approves."""
        review_set(self.actor, self.set, self.kind, **self.read(SetReviewSerializer))
        return self.answer(Standing(self.set))


class Waive(SetView):
    @extend_schema(request=WaiverSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Accept what an entry of the checklist lists now. The release keeps the reason."""
        waive(self.actor, self.set, **self.read(WaiverSerializer))
        return self.answer(Standing(self.set))


class SetItems(ListView):
    serializer_class = QuerySerializer
    queryset = Query.objects.none()

    def rows(self) -> QuerySet[Query]:
        return with_relations(self.find(QuestionSet.objects.all()).queries.all())


class SetItem(SetView):
    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, id: int, query: int) -> Response:
        """Put a verified query into the set."""
        actions.add_to_set(self.actor, self.set, [query])
        return Response(status=204)

    def delete(self, request: Request, id: int, query: int) -> Response:
        """Take a query out of the set."""
        actions.remove_from_set(self.actor, self.set, [query])
        return Response(status=204)
