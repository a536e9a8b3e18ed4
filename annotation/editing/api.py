"""API routes that add a question, try an item out, and change a query outside a task."""

from typing import TypedDict

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.checks.runner import open_checks
from annotation.editing.actions import replace_finding, restore_revision
from annotation.editing.questions import write_question, written_by
from annotation.editing.trials import Trial, try_item
from annotation.tasks.serializers import dismissals
from benchwright.api.fields import VerbatimField
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from benchwright.chunks import MAX_COUNT
from benchwright.items.kinds import ITEM_KINDS
from benchwright.models import Role
from curation.models import Finding, Query
from curation.queries.serializers import ItemContentSerializer, QuerySerializer


class NewQuestionSerializer(ItemContentSerializer):
    question = VerbatimField()
    dismiss = dismissals()


class WrittenSerializer(serializers.ModelSerializer[Query]):
    question = serializers.CharField(source="revision.question")
    dropped = serializers.SerializerMethodField()

    class Meta:
        model = Query
        fields = ["id", "question", "stage", "dropped", "redacted"]

    def get_dropped(self, query: Query) -> str | None:
        return query.dropped or None


class AddedSerializer(WrittenSerializer):
    flags = serializers.SerializerMethodField(help_text="The checks that are open on its text.")

    class Meta(WrittenSerializer.Meta):
        fields = [*WrittenSerializer.Meta.fields, "flags"]

    def get_flags(self, query: Query) -> list[str]:
        return open_checks(query)


class Questions(ListView):
    """The questions that you wrote, and where each stands."""

    role = Role.ANNOTATOR
    serializer_class = WrittenSerializer
    queryset = Query.objects.none()

    def rows(self) -> QuerySet[Query]:
        return written_by(self.actor, self.project)

    @extend_schema(request=NewQuestionSerializer, responses={201: AddedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Write a new question. It goes through dedup and difficulty like any other."""
        project = self.project
        query = write_question(self.actor, project, **self.read(NewQuestionSerializer))
        return Response(AddedSerializer(query).data, status=201)


class TrySerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(list(ITEM_KINDS))
    reference = VerbatimField(default="")
    payload = serializers.DictField(default=dict)
    reply = VerbatimField(default="", help_text="A reply to mark.")


class Trials(TypedDict):
    trials: list[Trial]


class TryItem(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=TrySerializer, responses={200: schema_of(Trials)})
    def post(self, request: Request, slug: str) -> Response:
        """Run a code item's tests, or mark a reply. Nothing is stored."""
        project = self.project
        trials = try_item(self.actor, project, **self.read(TrySerializer))
        return Response(Trials(trials=trials))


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


class ReplaceFinding(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Put a placeholder where the flagged words are."""
        return self.answer(replace_finding(self.actor, self.find(Finding.objects.all())))
