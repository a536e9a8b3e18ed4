from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.autosave import actions
from annotation.models import Task
from annotation.tasks.own_answers import autosave_of
from annotation.tasks.serializers import ContentSerializer, DraftSerializer
from benchwright.api.views import ApiView
from benchwright.models import Role


class SaveSerializer(serializers.Serializer[None]):
    content = ContentSerializer()
    version = serializers.IntegerField(min_value=0, help_text="The one that you read; 0 for none.")
    client = serializers.CharField(
        default="", allow_blank=True, max_length=64, help_text="With the same one, none is stale."
    )


class SavedSerializer(serializers.Serializer[actions.Saved]):
    version = serializers.IntegerField()
    held = serializers.BooleanField(help_text="Whether the task is still yours.")
    changed = ContentSerializer(allow_null=True, help_text="The query, if it has been edited.")


class Draft(ApiView):
    role = Role.ANNOTATOR
    serializer_class = DraftSerializer

    def get(self, request: Request, id: int) -> Response:
        """What you have saved for this task, and not submitted."""
        return self.answer(autosave_of(self.actor, self.find(Task.objects.all())))

    @extend_schema(request=SaveSerializer, responses=SavedSerializer)
    def put(self, request: Request, id: int) -> Response:
        """Save, and renew the lease. A stale save gets 409, with the other `content`."""
        task = self.find(Task.objects.all())
        saved = actions.save_draft(self.actor, task, **self.read(SaveSerializer))
        return Response(SavedSerializer(saved).data)

    def delete(self, request: Request, id: int) -> Response:
        actions.discard_draft(self.actor, self.find(Task.objects.all()))
        return Response(status=204)
