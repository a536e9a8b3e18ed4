from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.comments.actions import is_verifying, thread_of
from annotation.comments.api import RemarkSerializer
from annotation.editing.actions import edit_query
from annotation.tasks.serializers import RevisionSerializer
from benchwright.api.views import ApiView
from curation.difficulty.replies import replies_to
from curation.models import Drop, Query, Rating
from curation.queries.serializers import ItemContentSerializer, QuerySerializer


class DropSerializer(serializers.ModelSerializer[Drop]):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = Drop
        fields = [
            "reason",
            "match",
            "score",
            "note",
            "by_machine",
            "user",
            "created_at",
            "undone_at",
        ]


class RatingSerializer(serializers.ModelSerializer[Rating]):
    class Meta:
        model = Rating
        fields = [
            "rater",
            "basis",
            "outcome",
            "score",
            "max_score",
            "dimensions",
            "reasons",
            "prompt",
        ]


class ReplySerializer(serializers.Serializer[Any]):
    model = serializers.CharField()
    status = serializers.CharField(source="answer.status", allow_null=True)
    answer = serializers.CharField(source="answer.text", allow_null=True)
    reason = serializers.CharField(source="answer.reason", allow_null=True)
    reasoning = serializers.CharField(source="answer.reasoning", allow_null=True)
    ratings = RatingSerializer(many=True)


class StorySerializer(QuerySerializer):
    revisions = serializers.SerializerMethodField(help_text="Empty while you are its verifier.")
    comments = serializers.SerializerMethodField()
    drops = DropSerializer(many=True)
    answers = serializers.SerializerMethodField()
    releases = serializers.SerializerMethodField()

    class Meta(QuerySerializer.Meta):
        fields = [
            *QuerySerializer.Meta.fields,
            *("revisions", "comments", "drops", "answers", "releases"),
        ]

    @extend_schema_field(RevisionSerializer(many=True))
    def get_revisions(self, query: Query) -> Any:
        blind = is_verifying(self.context["view"].actor, query)
        return [] if blind else RevisionSerializer(query.revisions.all(), many=True).data

    @extend_schema_field(RemarkSerializer(many=True))
    def get_comments(self, query: Query) -> Any:
        thread = thread_of(self.context["view"].actor, query, named=True)
        return [RemarkSerializer(remark).data for remark in thread]

    @extend_schema_field(ReplySerializer(many=True))
    def get_answers(self, query: Query) -> Any:
        return ReplySerializer(replies_to(query), many=True).data

    def get_releases(self, query: Query) -> list[str]:
        return list(query.release_items.values_list("release__version", flat=True))


class EditSerializer(ItemContentSerializer):
    revision = serializers.IntegerField(help_text="The revision that you read. Required.")


class QueryDetail(ApiView):
    serializer_class = StorySerializer

    def get(self, request: Request, id: int) -> Response:
        """A query with its revisions, reviews, drops, answers and releases."""
        return self.answer(self.find(Query.objects.all()))

    @extend_schema(request=EditSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Add a revision, which voids the verification. A stale `revision` gets 409."""
        query = self.find(Query.objects.all())
        return self.answer(edit_query(self.actor, query, **self.read(EditSerializer)))
