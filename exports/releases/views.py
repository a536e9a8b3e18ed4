from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.tasks.forms import ReasonForm
from benchwright.access import Actor, role_in
from benchwright.errors import Refused
from benchwright.models import Project, Role
from benchwright.notices import worded
from benchwright.text import canonical_json, storable
from benchwright.ui.pages import cleaned, paginate, project_page
from exports.formats import DEFAULT_FORMAT, FORMAT_CHOICES
from exports.releases.actions import withdraw_release
from exports.releases.card import body_of
from exports.releases.exporting import Options, download_release, try_export
from exports.releases.lineage import find_release, last_release


class ExportForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"), choices=FORMAT_CHOICES, required=False)
    hidden = forms.BooleanField(label=_("Leave out references and evidence"), required=False)
    private = forms.BooleanField(label=_("Include the private split"), required=False)
    withdrawn = forms.BooleanField(label=_("Export it though it is withdrawn"), required=False)

    def options(self) -> Options:
        given = cleaned(self)
        format = given["format"] or DEFAULT_FORMAT
        return Options(
            format=format,
            references=not given["hidden"],
            private=given["private"],
            withdrawn=given["withdrawn"],
        )


@project_page(Role.VIEWER)
def releases(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, project.releases.select_related("set", "created_by"))
    return TemplateResponse(
        request,
        "exports/releases.html",
        {"page": page, "curator": role_in(actor, project) == Role.CURATOR},
    )


@project_page(Role.VIEWER)
def release_page(
    request: HttpRequest, actor: Actor, project: Project, version: str
) -> HttpResponse:
    release = find_release(project, version)
    form = ExportForm(request.GET)
    tried = None
    if "try" in request.GET:
        try:
            tried = try_export(actor, release, form.options())
        except Refused as refusal:
            messages.error(request, worded(str(refusal)))
    context = {
        "release": release,
        "previous": last_release(project, before=release),
        "card": body_of(release.record),
        "form": form,
        "tried": tried,
        "curator": role_in(actor, project) == Role.CURATOR,
    }
    return TemplateResponse(request, "exports/release.html", context)


@project_page()
def items_page(request: HttpRequest, actor: Actor, project: Project, version: str) -> HttpResponse:
    release = find_release(project, version)
    words = storable(request.GET.get("q", "")).strip()[:200]
    items = release.items.filter(question_id=words) if words else release.items.all()
    if words and not items.exists():
        # As the words are spelt inside the item's JSON.
        items = release.items.filter(content__icontains=canonical_json(words)[1:-1])
    context = {
        "release": release,
        "previous": last_release(project, before=release),
        "words": words,
        "curator": True,
        "page": paginate(request, items),
    }
    return TemplateResponse(request, "exports/items.html", context)


@project_page()
def withdraw(request: HttpRequest, actor: Actor, project: Project, version: str) -> HttpResponse:
    release = find_release(project, version)
    if request.method != "POST":
        return TemplateResponse(request, "exports/withdraw.html", {"release": release})
    withdraw_release(actor, release, **cleaned(ReasonForm(request.POST)))
    return redirect("release", project.slug, version)


@project_page()
def download(
    request: HttpRequest, actor: Actor, project: Project, version: str
) -> HttpResponseBase:
    release = find_release(project, version)
    try:
        return download_release(actor, release, ExportForm(request.GET).options())
    except Refused as refusal:
        # Back to the form as it was filled in, where another choice may help.
        messages.error(request, worded(str(refusal)))
        return redirect(reverse("release", args=[project.slug, version], query=request.GET))
