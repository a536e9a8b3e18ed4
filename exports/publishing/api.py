from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import NamesField
from benchwright.api.views import ApiView
from exports.models import Publishing
from exports.publishing.actions import SETTINGS, set_publishing


class PublishingSerializer(serializers.ModelSerializer[Publishing]):
    required = NamesField()  # type: ignore[assignment]

    class Meta:
        model = Publishing
        fields = [*SETTINGS, "canary"]
        read_only_fields = ["canary"]


class PublishingDetail(ApiView):
    serializer_class = PublishingSerializer

    def get(self, request: Request, slug: str) -> Response:
        """How sets are approved, and what data cards say of the benchmark."""
        return self.answer(Publishing.of(self.project))

    def patch(self, request: Request, slug: str) -> Response:
        project = self.project
        return self.answer(set_publishing(self.actor, project, **self.read(PublishingSerializer)))
