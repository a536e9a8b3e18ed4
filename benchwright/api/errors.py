from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from benchwright.errors import Refused


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response({**error.result, "detail": str(error)}, status=error.status)
    return exception_handler(error, context)
