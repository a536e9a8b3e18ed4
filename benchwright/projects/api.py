from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.accounts.actions import find_user
from benchwright.api.views import ApiView, ListView
from benchwright.models import AuditEvent, Membership, Project, Role
from benchwright.projects import actions


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "name", "created_at"]


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["name", "role"]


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


class Members(ListView):
    serializer_class = MemberSerializer
    queryset = Membership.objects.none()

    def rows(self) -> QuerySet[Membership]:
        return self.project.memberships.select_related("user")


class Member(ApiView):
    serializer_class = MemberSerializer

    def put(self, request: Request, slug: str, name: str) -> Response:
        """Give an existing account a role in the project."""
        project, role = self.project, self.read(MemberSerializer)["role"]
        return self.answer(actions.set_role(self.actor, project, find_user(name), role))

    def delete(self, request: Request, slug: str, name: str) -> Response:
        actions.remove_member(self.actor, self.project, find_user(name))
        return Response(status=204)


class AuditTrail(ListView):
    """Who did what, newest first. A null user is the command line."""

    serializer_class = AuditEventSerializer
    queryset = AuditEvent.objects.none()
    filterset_fields = ["action", "door"]

    def rows(self) -> QuerySet[AuditEvent]:
        return self.project.audit_events.select_related("user")
