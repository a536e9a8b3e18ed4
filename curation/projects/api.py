from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import require_admin, visible_projects
from benchwright.api.views import ListView
from benchwright.models import Project
from benchwright.projects.api import ProjectSerializer
from curation.classify.actions import init_project


class NewProjectSerializer(serializers.Serializer[None]):
    slug = serializers.CharField()
    name = serializers.CharField(default="", allow_blank=True)
    taxonomy = serializers.JSONField(
        default=None, allow_null=True, help_text='"alignbench", or a taxonomy of your own.'
    )


class Projects(ListView):
    """The projects that the caller is a member of."""

    serializer_class = ProjectSerializer
    queryset = Project.objects.none()

    def rows(self) -> QuerySet[Project]:
        return visible_projects(self.actor)

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project. For administrators."""
        require_admin(self.actor)
        return self.answer(init_project(self.actor, **self.read(NewProjectSerializer)), 201)
