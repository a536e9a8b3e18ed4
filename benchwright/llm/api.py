from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import require_admin
from benchwright.api.views import ApiView, ListView
from benchwright.llm import actions
from benchwright.models import LanguageModel


class LanguageModelSerializer(serializers.Serializer[LanguageModel]):
    name = serializers.CharField()
    local = serializers.CharField(help_text="A Hugging Face id, or a folder on the server.")
    max_tokens = serializers.IntegerField(default=actions.DEFAULT_MAX_TOKENS)


class LanguageModels(ListView):
    """The models that can sit on a panel, for administrators."""

    serializer_class = LanguageModelSerializer
    queryset = LanguageModel.objects.none()

    def rows(self) -> QuerySet[LanguageModel]:
        require_admin(self.actor)
        return LanguageModel.objects.all()

    @extend_schema(responses={201: LanguageModelSerializer})
    def post(self, request: Request) -> Response:
        """Add a model. Nothing is downloaded until it is used."""
        return self.answer(actions.add_model(self.actor, **self.read(LanguageModelSerializer)), 201)


class LanguageModelDetail(ApiView):
    serializer_class = LanguageModelSerializer

    def delete(self, request: Request, name: str) -> Response:
        """Remove a model. Its answers and ratings stay."""
        actions.remove_model(self.actor, name)
        return Response(status=204)
