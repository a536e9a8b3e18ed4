"""What every request goes through, for a page or for the API."""

import logging
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import DataError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

from benchwright.database.outages import DATABASE_ERRORS
from benchwright.database.space import full_disk
from benchwright.logs import request_facts

logger = logging.getLogger(__name__)

# Were users' text ever to reach a page as markup, it could run no script and call no other host.
_CONTENT_SECURITY_POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# Swagger UI styles its elements inline. It shows no user's text.
_FOR_API_DOCS = _CONTENT_SECURITY_POLICY.replace(
    "style-src 'self'", "style-src 'self' 'unsafe-inline'"
)


class RequestMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        # PostgreSQL cannot even look for text that has a NUL.
        unstorable = "\0" in request.path or "%00" in request.META.get("QUERY_STRING", "")
        response = _unstorable(request) if unstorable else self.get_response(request)
        is_docs = request.resolver_match and request.resolver_match.url_name == "api_docs"
        response["Content-Security-Policy"] = _FOR_API_DOCS if is_docs else _CONTENT_SECURITY_POLICY
        if logger.isEnabledFor(logging.DEBUG):
            facts = {
                "status": response.status_code,
                "seconds": round(time.monotonic() - started, 3),
            }
            logger.debug("request", extra={"facts": request_facts(request) | facts})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DataError):
            return _unstorable(request)
        if not isinstance(error, (*DATABASE_ERRORS, OSError)):
            return None
        logger.error("request.failed", exc_info=error, extra={"facts": request_facts(request)})
        return _unavailable(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """For errors outside views, as when a session is read or an upload is received."""
    error = sys.exception()
    if isinstance(error, (*DATABASE_ERRORS, OSError)):
        return _unavailable(request, error)
    return defaults.server_error(request)


def _unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    disk = full_disk(error)
    if disk:
        # Django would leave the part of an upload that it had received, and the disk full.
        for handler in request.upload_handlers:
            with suppress(OSError):
                handler.upload_interrupted()
        # The reader may not be signed in.
        message = disk.message(with_path=False)
    else:
        message = _(
            "The database is down or busy, or a disk is full. Try again, or tell an administrator."
        )
    response = _error_response(request, message, 503)
    response["Retry-After"] = 5
    return response


def _unstorable(request: HttpRequest) -> HttpResponse:
    return _error_response(
        request, _("A value is too long or too large, or has a NUL character."), 400
    )


def _error_response(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """Rendered without the request's context, as finding the user would need the database."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(render_to_string("500.html", {"message": message}), status=status)
