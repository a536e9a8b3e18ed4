import json
from typing import Any

from django.core.exceptions import SuspiciousOperation
from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from benchwright.errors import DiskFull, Refused, TooSoon, lacks_space
from benchwright.text import storable


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """DRF's exception handler, which also turns an action's `Refused` into a response."""
    if isinstance(error, RecursionError):
        error = ParseError("The request is nested too deeply.")
    if isinstance(error, SuspiciousOperation):
        error = ParseError("The request is too large, or has too many fields or files.")
    if isinstance(error, Refused) and lacks_space(error):
        error = DiskFull(str(error), result=error.result)
    if isinstance(error, Refused):
        response: Response | None = Response({**error.result, "detail": str(error)}, error.status)
        if response and isinstance(error, TooSoon):
            response["Retry-After"] = error.seconds
    else:
        response = exception_handler(error, context)
    if response:
        # A message may repeat the input, lone surrogates and all.
        response.data = json.loads(storable(json.dumps(response.data, ensure_ascii=False)))
    return response
