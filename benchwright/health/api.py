from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView
from benchwright.health.diagnosis import Diagnosis, diagnose


class Status(ApiView):
    @extend_schema(responses={200: schema_of(Diagnosis)})
    def get(self, request: Request) -> Response:
        """What `doctor` says, for administrators: `ok`, and `signs`."""
        return Response(diagnose(self.actor))
