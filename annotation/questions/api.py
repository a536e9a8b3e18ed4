from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.checks.inspector import open_checks
from annotation.questions.actions import write_question, written_by
from annotation.tasks.serializers import dismissals
from benchwright.api.fields import VerbatimField
from benchwright.api.views import ListView
from benchwright.models import Role
from curation.models import Query
from curation.queries.serializers import ItemContentSerializer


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
