from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from benchwright.errors import Forbidden, NotFound, Refused
from benchwright.notices import worded
from benchwright.ui.pages import error_page, go_back


class PageMiddleware:
    """Turns an action's refusal into a message or an error page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        if request.method == "POST" and not isinstance(error, Forbidden | NotFound):
            messages.error(request, worded(str(error)))
            return go_back(request)
        return error_page(request, str(error), error.status)
