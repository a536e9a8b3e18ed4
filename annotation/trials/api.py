from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.trials.actions import try_item
from benchwright.api.fields import VerbatimField
from benchwright.api.views import ApiView
from benchwright.judging.kinds import KINDS
from benchwright.models import Role


class TrySerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(list(KINDS))
    reference = VerbatimField(default="")
    payload = serializers.DictField(default=dict)
    reply = VerbatimField(default="", help_text="A reply to mark.")


class TryItem(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=TrySerializer, responses={200: dict})
    def post(self, request: Request, slug: str) -> Response:
        """Run a code item's tests, or mark a reply. Nothing is stored."""
        project = self.project
        return Response({"trials": try_item(self.actor, project, **self.read(TrySerializer))})
