from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView
from curation.erasure.actions import erase_query, plan_erasure, purge_originals
from curation.models import Query


class PurgedSerializer(serializers.Serializer[None]):
    originals = serializers.IntegerField()


class QuoteSerializer(serializers.Serializer[None]):
    place = serializers.CharField(help_text="The kind of row, such as comment or original.")
    id = serializers.IntegerField()
    query = serializers.IntegerField(allow_null=True)
    words = serializers.ListField(
        child=serializers.CharField(), help_text="Only in a preview, and never of an original."
    )


class ErasedSerializer(serializers.Serializer[None]):
    queries = serializers.ListField(child=serializers.IntegerField())
    withdrawn = serializers.ListField(child=serializers.CharField())
    deleted = serializers.DictField(
        child=serializers.IntegerField(), help_text="Its own rows, which lose all their text."
    )
    later_turns = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Queries whose history loses this turn, and the reply to it.",
    )
    quotes = QuoteSerializer(many=True, help_text="Other rows, which lose only its words.")
    sharing = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Other queries that have some of its personal data, where it stays.",
    )


class Purge(ApiView):
    serializer_class = PurgedSerializer

    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Delete the project's originals. There is no undo."""
        return self.answer({"originals": purge_originals(self.actor, self.project)})


class EraseQuery(ApiView):
    serializer_class = ErasedSerializer

    def get(self, request: Request, id: int) -> Response:
        """What erasing the query would remove. Nothing is changed."""
        plan = plan_erasure(self.actor, self.find(Query.objects.all()))
        return self.answer(plan.report(with_words=True))

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Blank the query and its copies everywhere, and withdraw releases that hold them."""
        return self.answer(erase_query(self.actor, self.find(Query.objects.all())))
