"""The API for a project's failed replies, its spending and its prompts."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import VerbatimField
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from curation.inference.prompts import find_prompt, prompts_of, set_prompt, shipped_for
from curation.inference.spending import Bill, bill, spent_on
from curation.models import Answer, Prompt


class FailureSerializer(serializers.ModelSerializer[Answer]):
    class Meta:
        model = Answer
        fields = ["query", "model", "purpose", "status", "reason", "text", "job", "created_at"]


class Failures(ListView):
    """Replies that are not complete, and that no later try has replaced."""

    serializer_class = FailureSerializer
    queryset = Answer.objects.none()
    filterset_fields = ["model", "purpose", "status"]

    def rows(self) -> QuerySet[Answer]:
        return self.project.answers.incomplete()


class Spending(ApiView):
    @extend_schema(responses={200: schema_of(Bill)})
    def get(self, request: Request, slug: str) -> Response:
        """The calls, tokens and cost of the project's stored replies."""
        return Response(bill(spent_on(self.project.answers.all())))


class PromptSerializer(serializers.ModelSerializer[Prompt]):
    shipped = serializers.SerializerMethodField(help_text="Whether it is the shipped text.")

    class Meta:
        model = Prompt
        fields = ["name", "version", "shipped", "text"]

    def get_shipped(self, prompt: Prompt) -> bool:
        return prompt.text == shipped_for(prompt.project, prompt.name)


class NewPromptSerializer(serializers.Serializer[None]):
    text = VerbatimField()
    version = serializers.IntegerField(default=None, help_text="The one that you read.")


class Prompts(ApiView):
    queryset = Prompt.objects.none()
    pagination_class = None

    @extend_schema(operation_id="projects_prompts_list", responses=PromptSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The prompts for judging, screening and drafting, and the rubric."""
        return Response(PromptSerializer([*prompts_of(self.project).values()], many=True).data)


class PromptDetail(ApiView):
    serializer_class = PromptSerializer

    def get(self, request: Request, slug: str, prompt: str) -> Response:
        return self.answer(find_prompt(self.project, prompt))

    @extend_schema(request=NewPromptSerializer)
    def put(self, request: Request, slug: str, prompt: str) -> Response:
        """Add a version. A stale `version` gets 409."""
        project = self.project
        return self.answer(
            set_prompt(self.actor, project, prompt, **self.read(NewPromptSerializer))
        )

    @extend_schema(responses={200: PromptSerializer})
    def delete(self, request: Request, slug: str, prompt: str) -> Response:
        """Add a version with the shipped text."""
        return self.answer(set_prompt(self.actor, self.project, prompt, None))
