from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.comments.actions import Remark, add_comment
from annotation.models import Task
from benchwright.api.fields import VerbatimField
from benchwright.api.views import ApiView
from benchwright.models import Role
from curation.models import Query


class RemarkSerializer(serializers.Serializer[Remark]):
    who = serializers.CharField(read_only=True)
    text = VerbatimField()
    created_at = serializers.DateTimeField(read_only=True)


class QueryComments(ApiView):
    @extend_schema(request=RemarkSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Add to the query's thread, which `queries/{id}/` shows."""
        add_comment(self.actor, self.find(Query.objects.all()), **self.read(RemarkSerializer))
        return Response(status=204)


class TaskComments(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=RemarkSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Add to the thread of a task that is or was yours, which `tasks/{id}/` shows."""
        task = self.find(Task.objects.all())
        add_comment(self.actor, task.query, task=task, **self.read(RemarkSerializer))
        return Response(status=204)
