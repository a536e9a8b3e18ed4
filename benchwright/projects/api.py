from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import require
from benchwright.api.views import ApiView, ListView
from benchwright.models import AuditEvent, Project, Role
from benchwright.projects.actions import edit_project


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "name", "created_at", "archived_at"]


class EditProjectSerializer(serializers.Serializer[None]):
    name = serializers.CharField(required=False, allow_blank=True)
    archived = serializers.BooleanField(default=None, allow_null=True)


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = AuditEvent
        fields = ["id", "created_at", "user", "door", "action", "details"]


class ProjectDetail(ApiView):
    role = Role.VIEWER
    serializer_class = ProjectSerializer

    def get(self, request: Request, slug: str) -> Response:
        return self.answer(self.project)

    @extend_schema(request=EditProjectSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Rename, archive or restore it. An archived project can be read and not changed."""
        project = self.project
        require(self.actor, project, Role.CURATOR)
        return self.answer(edit_project(self.actor, project, **self.read(EditProjectSerializer)))


class AuditTrail(ListView):
    """Who did what, newest first. A null user is the command line."""

    serializer_class = AuditEventSerializer
    queryset = AuditEvent.objects.none()
    filterset_fields = ["action", "door"]

    def rows(self) -> QuerySet[AuditEvent]:
        return self.project.audit_events.select_related("user")
