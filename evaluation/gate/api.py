from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView
from evaluation.gate.deciding import Gate, gate
from evaluation.gate.reports import as_junit, as_markdown
from exports.formats.item import SPLITS
from exports.releases.lineage import find_release


class GateSerializer(serializers.Serializer[None]):
    baseline = serializers.CharField()
    candidate = serializers.CharField()
    judge = serializers.CharField(required=False, help_text="Else the candidate's newest run's.")
    split = serializers.ChoiceField(SPLITS, required=False)
    max_drop = serializers.FloatField(required=False, help_text="Out of 10; 0.5 if left out.")
    max_category_drop = serializers.FloatField(required=False, help_text="Else twice that.")
    max_failure_rise = serializers.FloatField(required=False, help_text="A share; else 0.05.")


class GateWithReports(Gate):
    markdown: str
    junit: str


class GateDetail(ApiView):
    @extend_schema(parameters=[GateSerializer], responses={200: schema_of(GateWithReports)})
    def get(self, request: Request, slug: str, version: str) -> Response:
        """Whether a candidate is shown to be no worse than a baseline. Read `passed`."""
        release = find_release(self.project, version)
        result = gate(self.actor, release, **self.read_query(GateSerializer))
        return Response({**result, "markdown": as_markdown(result), "junit": as_junit(result)})
