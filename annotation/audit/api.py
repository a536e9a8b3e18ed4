from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.audit import actions
from annotation.fetching.sources import cited_in
from benchwright.api.views import ApiView
from benchwright.jobs.api import JobSerializer
from curation.asking.api import AskingView, DryRunSerializer
from curation.models import Query


class AuditSerializer(DryRunSerializer):
    model = serializers.CharField(
        default=None, allow_null=True, allow_blank=True, help_text="Empty for none at all."
    )
    fetch = serializers.BooleanField(default=True, help_text="If an administrator has allowed it.")


class CitedSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()
    quote = serializers.CharField()
    found = serializers.BooleanField(allow_null=True, help_text="Null if there is no snapshot.")
    snapshot = serializers.CharField(source="snapshot.text", allow_null=True)
    error = serializers.CharField(source="snapshot.error", allow_null=True)
    fetched_at = serializers.DateTimeField(source="snapshot.fetched_at", allow_null=True)


class Audit(AskingView):
    @extend_schema(request=AuditSerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Run the checks on every kept reference. `findings/` lists what they find."""
        return self.run_stage(AuditSerializer, actions.audit_references, actions.preview_audit)


class Evidence(ApiView):
    queryset = Query.objects.none()
    pagination_class = None

    @extend_schema(responses=CitedSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """A query's evidence, with the snapshots of its pages."""
        content = self.find(Query.objects.all()).current
        return Response(CitedSerializer(cited_in(content), many=True).data)
