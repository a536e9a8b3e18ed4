from functools import partial
from typing import Any

from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from benchwright.chunks import pages_of


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        is_unfiltered = request.query_params.keys() <= {"page", "page_size"}
        count = view.known_count() if is_unfiltered and hasattr(view, "known_count") else None
        self.django_paginator_class = partial(pages_of, count=count)  # type: ignore[assignment]
        return super().paginate_queryset(queryset, request, view)
