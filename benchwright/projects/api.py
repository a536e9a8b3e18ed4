from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from benchwright.models import AuditEvent, Project, Role


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "name", "created_at"]


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = AuditEvent
        fields = ["id", "created_at", "user", "door", "action", "details"]


class ProjectDetail(ApiView):
    role = Role.ANNOTATOR
    serializer_class = ProjectSerializer

    def get(self, request: Request, slug: str) -> Response:
        return self.answer(self.project)


class AuditTrail(ListView):
    """Who did what, newest first. A null user is the command line."""

    serializer_class = AuditEventSerializer
    queryset = AuditEvent.objects.none()
    filterset_fields = ["action", "door"]

    def rows(self) -> QuerySet[AuditEvent]:
        return self.project.audit_events.select_related("user")
