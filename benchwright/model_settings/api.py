from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import require_admin
from benchwright.api.views import ApiView, ListView
from benchwright.model_settings import actions
from benchwright.model_settings.options import OPTIONS, PROMPTS
from benchwright.models import LanguageModel

# Null asks for the default. The action checks the values.
_OPTIONAL: dict[str, dict[str, Any]] = {
    name: {"required": False, "allow_null": True} for name in OPTIONS
}


class ModelOptionsSerializer(serializers.ModelSerializer[LanguageModel]):
    class Meta:
        model = LanguageModel
        fields = OPTIONS
        extra_kwargs = _OPTIONAL | {
            name: {"trim_whitespace": False, "allow_null": True} for name in PROMPTS
        }


class LanguageModelSerializer(ModelOptionsSerializer):
    name = serializers.CharField()

    class Meta(ModelOptionsSerializer.Meta):
        fields = ["name", *OPTIONS]


class TrialSerializer(serializers.Serializer[actions.TestCall]):
    name = serializers.CharField()
    status = serializers.CharField()
    answer = serializers.CharField()
    reason = serializers.CharField()
    reasoning = serializers.CharField()
    seconds = serializers.FloatField()


class ModelView(ApiView):
    serializer_class = LanguageModelSerializer

    def options_sent(self, form: type[ModelOptionsSerializer]) -> dict[str, Any]:
        require_admin(self.actor)
        # In form data, a switch that was left out would read as off.
        return {name: value for name, value in self.read(form).items() if name in self.request.data}


class LanguageModels(ModelView, ListView):
    """The models that projects can use, for administrators."""

    queryset = LanguageModel.objects.none()

    def rows(self) -> QuerySet[LanguageModel]:
        require_admin(self.actor)
        return LanguageModel.objects.all()

    @extend_schema(responses={201: LanguageModelSerializer})
    def post(self, request: Request) -> Response:
        """Add a model, with `url` and `remote_name`, or with `local`. Nothing is called."""
        options = self.options_sent(LanguageModelSerializer)
        return self.answer(actions.add_model(self.actor, **options), 201)


class LanguageModelDetail(ModelView):
    def get(self, request: Request, name: str) -> Response:
        require_admin(self.actor)
        return self.answer(actions.find_model(name))

    @extend_schema(request=ModelOptionsSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Change some settings. Null restores one's default."""
        options = self.options_sent(ModelOptionsSerializer)
        return self.answer(actions.edit_model(self.actor, name, **options))

    def delete(self, request: Request, name: str) -> Response:
        """Remove a model. Its answers and ratings stay."""
        actions.remove_model(self.actor, name)
        return Response(status=204)


class TestModel(ApiView):
    serializer_class = TrialSerializer

    @extend_schema(request=None)
    def post(self, request: Request, name: str) -> Response:
        """Ask it one question. If there is no answer, the 400 says why."""
        return self.answer(actions.try_model(self.actor, name))
