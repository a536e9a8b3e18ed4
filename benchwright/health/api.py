from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView
from benchwright.health.diagnosis import examine


class Status(ApiView):
    @extend_schema(responses={200: dict})
    def get(self, request: Request) -> Response:
        """What `doctor` says, for administrators: `ok`, and `signs`."""
        return Response(examine(self.actor))
