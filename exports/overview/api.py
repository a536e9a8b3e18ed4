from dataclasses import asdict
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView
from benchwright.models import Project, Role
from curation.funnel import Funnel, funnel_of


class StatusSerializer(serializers.Serializer[None]):
    """read = added + known + rejected, and added = kept + dropped."""

    project = serializers.CharField()
    read = serializers.IntegerField()
    added = serializers.IntegerField()
    known = serializers.IntegerField()
    rejected = serializers.IntegerField()
    written = serializers.IntegerField(help_text="Of the added: by members, not from a log.")
    kept = serializers.IntegerField()
    dropped = serializers.IntegerField()
    routed = serializers.IntegerField()
    verified = serializers.IntegerField()
    dropped_by_reason = serializers.DictField(child=serializers.IntegerField())
    kept_by_stage = serializers.DictField(child=serializers.IntegerField())
    releases = serializers.ListField(child=serializers.CharField(), help_text="Newest first.")


def status_of(project: Project, funnel: Funnel) -> dict[str, Any]:
    sums = {name: getattr(funnel, name) for name in ("kept", "dropped", "routed", "verified")}
    releases = list(project.releases.values_list("version", flat=True))
    return {"project": project.slug, **asdict(funnel), **sums, "releases": releases}


class Status(ApiView):
    role = Role.ANNOTATOR
    serializer_class = StatusSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The funnel."""
        return self.answer(status_of(self.project, funnel_of(self.project)))
