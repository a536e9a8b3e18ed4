"""What all API views share."""

from functools import cache, cached_property
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import NotAuthenticated
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from benchwright.access import Actor, find_project, require, visible_projects
from benchwright.api.fields import refuse_unknown
from benchwright.api.parameters import IGNORED_HEADER, WatchedQuery, header_value
from benchwright.models import EntryPoint, Project, Role, User

M = TypeVar("M", bound=Model)


@cache
def _field_names(serializer_class: type[Serializer[Any]]) -> list[str]:
    return list(serializer_class().get_fields())


class ApiView(GenericAPIView[Any]):
    # The role that reading needs. Actions check for themselves.
    role = Role.CURATOR

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Name ignored query parameters in a header. Refusing them would break old callers."""
        query = WatchedQuery(request.META.get("QUERY_STRING"), encoding=request.encoding)
        request.GET = query  # type: ignore[assignment]
        response = super().dispatch(request, *args, **kwargs)
        # A refusal comes before all of the parameters have been read.
        if response.status_code < 300 and query.ignored():
            response[IGNORED_HEADER] = header_value(query.ignored())
        return response

    @cached_property
    def actor(self) -> Actor:
        if not isinstance(self.request.user, User):
            raise NotAuthenticated
        return Actor(self.request.user, EntryPoint.API)

    @cached_property
    def project(self) -> Project:
        project = find_project(self.actor, self.kwargs["slug"])
        require(self.actor, project, self.role)
        return project

    def find(self, rows: QuerySet[M]) -> M:
        """The row that the URL's `id` names, among those of the caller's projects."""
        visible = rows.filter(project__in=visible_projects(self.actor))
        row = get_object_or_404(visible, pk=self.kwargs["id"])
        project: Project = getattr(row, "project")  # noqa: B009 (untyped on Model)
        require(self.actor, project, self.role)
        return row

    def read(
        self, serializer_class: type[Serializer[Any]], *ignored: type[Serializer[Any]]
    ) -> dict[str, Any]:
        """The validated body. Unknown keys are refused, except those of `ignored` serializers."""
        serializer = serializer_class(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        known = {name for each in (serializer_class, *ignored) for name in _field_names(each)}
        refuse_unknown(self.request.data, known | {"csrfmiddlewaretoken"})
        return dict(serializer.validated_data)

    def read_query(self, serializer_class: type[Serializer[Any]]) -> dict[str, Any]:
        # A plain dict: from a query string, a boolean that is left out would be false.
        serializer = serializer_class(data=self.request.query_params.dict())
        serializer.is_valid(raise_exception=True)
        refuse_unknown(self.request.query_params, set(_field_names(serializer_class)))
        return dict(serializer.validated_data)

    def read_filters(self, serializer_class: type[Serializer[Any]]) -> dict[str, Any]:
        """For a list. An empty parameter is left out, and an unknown one is named in a header."""
        names = _field_names(serializer_class)
        given = {name: self.request.query_params.get(name) for name in names}
        serializer = serializer_class(data={name: text for name, text in given.items() if text})
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def answer(self, value: object, status: int = 200) -> Response:
        """Respond with the value, through the view's `serializer_class`."""
        return Response(self.get_serializer(value).data, status=status)


class ListView(ListModelMixin, ApiView):
    """Subclasses give `rows`, and a `queryset` from which the schema learns the model."""

    def rows(self) -> QuerySet[Any]:
        raise NotImplementedError

    def known_count(self) -> int | None:
        """How many `rows` there are, if that is known without counting them."""
        return None

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset() if getattr(self, "swagger_fake_view", False) else self.rows()

    def get(self, request: Request, **kwargs: Any) -> Response:
        return self.list(request)


class FileView(ApiView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that accepts only the file's type must not be refused for lack of a renderer.
        return super().perform_content_negotiation(request, force=True)
