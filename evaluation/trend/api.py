from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView
from benchwright.models import Role
from evaluation.trend.report import Trend, trend_of


class TrendSerializer(serializers.Serializer[None]):
    judge = serializers.CharField(required=False, help_text="Else that of the newest run.")


class TrendDetail(ApiView):
    role = Role.VIEWER

    @extend_schema(parameters=[TrendSerializer], responses={200: schema_of(Trend)})
    def get(self, request: Request, slug: str) -> Response:
        """Each model over the versions, and on the newest version's scale."""
        project = self.project
        return Response(trend_of(self.actor, project, **self.read_query(TrendSerializer)))
