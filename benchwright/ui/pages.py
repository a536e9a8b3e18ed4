"""What all pages share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django import forms
from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from benchwright.access import Actor, find_project, require, visible_projects
from benchwright.chunks import pages_of
from benchwright.errors import Forbidden, Refused
from benchwright.models import EntryPoint, Role, User
from benchwright.notices import worded

T = TypeVar("T")
View = Callable[..., HttpResponseBase]

PAGE_SIZE = 50


def actor_of(request: HttpRequest) -> Actor:
    # An actor with no user is an administrator, so an anonymous visitor must never get one.
    if not isinstance(request.user, User):
        raise Forbidden(_("Sign in first."))
    return Actor(request.user, EntryPoint.PAGE)


def project_page(role: Role = Role.CURATOR) -> Callable[[View], View]:
    """Call the view with `(request, actor, project, ...)` if the visitor has the role."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            actor = actor_of(request)
            project = find_project(actor, slug)
            require(actor, project, role)
            # If a job ends while the view reads, the page is partly out of date. Such a job is
            # still shown as running, so that its progress bar reloads the page.
            under_way = set(project.jobs.active().order_by().values_list("pk", flat=True))
            response = view(request, actor, project, **kwargs)
            if isinstance(response, TemplateResponse):
                shared = {"project": project, "jobs_under_way": under_way}
                response.context_data = shared | (response.context_data or {})
            return response

        return page

    return decorate


def posted(request: HttpRequest) -> dict[str, Any]:
    """The keyword arguments that bind a form on POST, and leave it blank otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal on the form, which keeps what the person typed."""
    try:
        yield
    except Refused as refusal:
        form.add_error(None, worded(str(refusal)))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The values of a form that has no page of its own to show errors on."""
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Refused(f"{name}: {errors[0]}")
    return form.cleaned_data


def paginate(
    request: HttpRequest,
    rows: "QuerySet[Any, T] | Sequence[T]",
    size: int = PAGE_SIZE,
    count: int | None = None,
) -> "Page[T]":
    return pages_of(rows, size, count).get_page(request.GET.get("page"))


def ticked_ids(request: HttpRequest, name: str = "id", *, required: bool = True) -> list[int]:
    ids = [int(each) for each in request.POST.getlist(name) if re.fullmatch("[0-9]{1,18}", each)]
    if required and not ids:
        raise Refused(_("Tick at least one query."))
    return ids


def ask_to_confirm(
    request: HttpRequest, *, verb: object, subject: object, consequence: object, back: str
) -> HttpResponse:
    """The page before something that cannot be undone. Its button posts to the same address."""
    context = {"verb": verb, "subject": subject, "consequence": consequence, "back": back}
    return TemplateResponse(request, "components/confirm_action.html", context)


def error_page(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """It leads on: back to where they came from, and into the project if it is theirs."""
    project = None
    slug = request.resolver_match and request.resolver_match.kwargs.get("slug")
    if slug and request.user.is_authenticated:
        project = visible_projects(actor_of(request)).filter(slug=slug).first()
    back = _referrer(request)
    if urlsplit(back).path == request.path:
        back = ""
    context = {"message": message, "project": project, "back": back}
    return render(request, "error.html", context, status=status)


def go_back(request: HttpRequest) -> HttpResponse:
    return redirect(_referrer(request) or "projects")


def _referrer(request: HttpRequest) -> str:
    """The page that the request came from, if it is one of this site."""
    referrer = request.headers.get("Referer", "")
    return referrer if url_has_allowed_host_and_scheme(referrer, {request.get_host()}) else ""


def next_page(request: HttpRequest) -> str:
    """Where the visitor came from to do one thing here, if `?next=` names a page of this site."""
    url = request.GET.get("next", "")
    return url if url_has_allowed_host_and_scheme(url, allowed_hosts=None) else ""
