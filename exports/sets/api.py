from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import CountField
from benchwright.api.views import ApiView, ListView
from curation.models import Query
from curation.queries.serializers import QuerySerializer, with_relations
from exports.models import QuestionSet
from exports.sets import actions
from exports.sets.standing import standing_of


class SetSerializer(serializers.ModelSerializer[QuestionSet]):
    items = serializers.IntegerField(source="standing.items")
    approved = serializers.BooleanField(source="standing.approved")
    content_hash = serializers.CharField(source="standing.content_hash")
    unready = serializers.ListField(
        source="standing.unready",
        child=serializers.IntegerField(),
        help_text="The queries that were edited or dropped since they joined.",
    )

    undecided_pairs = serializers.SerializerMethodField()

    class Meta:
        model = QuestionSet
        fields = [
            "id",
            "name",
            "items",
            "approved",
            "content_hash",
            "unready",
            "undecided_pairs",
            "created_at",
        ]

    def get_undecided_pairs(self, question_set: QuestionSet) -> int:
        return actions.undecided_pairs(question_set)

    def to_representation(self, instance: QuestionSet) -> dict[str, object]:
        instance.standing = standing_of(instance)  # type: ignore[attr-defined]
        return super().to_representation(instance)


class NewSetSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    size = CountField(help_text="The hardest this many, taking the categories in turn.")


class ApprovalSerializer(serializers.Serializer[None]):
    content_hash = serializers.CharField(
        default="", help_text="As you read it. If the set has changed since, the answer is 409."
    )


class Sets(ListView):
    serializer_class = SetSerializer
    queryset = QuestionSet.objects.none()

    def rows(self) -> QuerySet[QuestionSet]:
        return self.project.sets.all()

    @extend_schema(request=NewSetSerializer, responses={201: SetSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Gather verified queries into a set."""
        created = actions.create_set(self.actor, self.project, **self.read(NewSetSerializer))
        return self.answer(created, 201)


class SetDetail(ApiView):
    serializer_class = SetSerializer

    def get(self, request: Request, id: int) -> Response:
        return self.answer(self.find(QuestionSet.objects.all()))


class ApproveSet(ApiView):
    serializer_class = SetSerializer

    @extend_schema(request=ApprovalSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Approve the set as it stands. Any later change voids the approval."""
        question_set = self.find(QuestionSet.objects.all())
        actions.approve_set(self.actor, question_set, **self.read(ApprovalSerializer))
        return self.answer(question_set)


class SetItems(ListView):
    serializer_class = QuerySerializer
    queryset = Query.objects.none()

    def rows(self) -> QuerySet[Query]:
        return with_relations(self.find(QuestionSet.objects.all()).queries.all())


class SetItem(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, id: int, query: int) -> Response:
        """Put a verified query into the set."""
        actions.add_to_set(self.actor, self.find(QuestionSet.objects.all()), query)
        return Response(status=204)

    def delete(self, request: Request, id: int, query: int) -> Response:
        """Take a query out of the set."""
        actions.remove_from_set(self.actor, self.find(QuestionSet.objects.all()), query)
        return Response(status=204)
