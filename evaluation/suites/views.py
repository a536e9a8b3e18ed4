from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor, visible_projects
from benchwright.notices import worded
from benchwright.text import split_names
from benchwright.ui.forms import offer
from benchwright.ui.pages import actor_of, posted, refusals_on
from curation.sources.options import EncodingForm, UploadForm
from evaluation.models import Suite
from evaluation.suites import access, actions, documents
from evaluation.suites.caveats import edition_notes
from evaluation.suites.report import compile_report, parts_of
from exports.models import Release


class SuiteForm(forms.Form):
    slug = forms.CharField(label=_("Short name"))
    name = forms.CharField(label=_("Title"), required=False)


class AbilityForm(forms.Form):
    ability = forms.CharField(label=_("Ability"), widget=forms.TextInput({"list": "abilities"}))


class ReleaseForm(AbilityForm):
    release = forms.ChoiceField(label=_("Version"))
    judge = forms.CharField(
        label=_("Judge"), required=False, help_text=_("If left empty, the leaderboard's first.")
    )
    board = forms.IntegerField(
        label=_("Table"),
        required=False,
        min_value=0,
        help_text=_("If left empty, the leaderboard's first."),
    )


class ImportForm(EncodingForm, UploadForm, AbilityForm):
    pass


class WaysForm(forms.Form):
    model = forms.CharField(label=_("Model"))
    names = forms.CharField(
        label=_("Scored as"),
        help_text=_("Names with commas between, such as gpt-4-api, gpt-4-web."),
    )


class EditionForm(forms.Form):
    version = forms.CharField(label=_("Edition"))


_FORMS = {"release": ReleaseForm, "import": ImportForm, "ways": WaysForm, "freeze": EditionForm}


def suites(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    form = SuiteForm(**posted(request))
    if request.method == "POST":
        access.require_may_create(actor)
    if form.is_valid():
        with refusals_on(form):
            return redirect("edit_suite", actions.create_suite(actor, **form.cleaned_data).slug)
    context = {"suites": access.visible_suites(actor), "form": access.may_create(actor) and form}
    return TemplateResponse(request, "evaluation/suites.html", context)


def report(request: HttpRequest, suite: str, edition: str = "") -> HttpResponse:
    actor = actor_of(request)
    found = access.find_suite(actor, suite)
    frozen = access.find_edition(actor, found, edition) if edition else None
    figures = frozen.report if frozen else compile_report(actor, found, parts_of(actor, found))
    context = documents.page_context(figures, frozen) | _base_context(actor, found)
    context["notes"] = list(edition_notes(frozen)) if frozen else []
    return TemplateResponse(request, "evaluation/suite.html", context)


def download(request: HttpRequest, suite: str, edition: str) -> HttpResponse:
    actor = actor_of(request)
    found = access.find_edition(actor, access.find_suite(actor, suite), edition)
    return documents.download(found, "csv" if request.GET.get("type") == "csv" else "html")


def edit(request: HttpRequest, suite: str) -> HttpResponse:
    actor = actor_of(request)
    found = access.find_suite(actor, suite)
    access.require_may_change(actor, found)
    verb = request.POST.get("verb")
    shown = {
        name: form(auto_id=f"{name}_%s", **posted(request) if name == verb else {})
        for name, form in _FORMS.items()
    }
    releases = Release.objects.filter(project__in=visible_projects(actor), withdrawn_at=None)
    titles = [" ".join(pair) for pair in releases.values_list("project__slug", "version")]
    offer(shown["release"], "release", zip(titles, titles, strict=True))
    if verb in shown and shown[verb].is_valid():
        with refusals_on(shown[verb]):
            return _apply(request, actor, found, verb, shown[verb].cleaned_data)
    context = {"forms": shown, "parts": parts_of(actor, found), **_base_context(actor, found)}
    return TemplateResponse(request, "evaluation/suite_edit.html", context)


@require_POST
def remove_part(request: HttpRequest, suite: str, id: int) -> HttpResponse:
    actor = actor_of(request)
    actions.remove_part(actor, access.find_suite(actor, suite), id)
    return redirect("edit_suite", suite)


@require_POST
def remove_ways(request: HttpRequest, suite: str) -> HttpResponse:
    actor = actor_of(request)
    model = request.POST.get("model", "")
    actions.set_ways(actor, access.find_suite(actor, suite), model, [])
    return redirect("edit_suite", suite)


@require_POST
def delete(request: HttpRequest, suite: str) -> HttpResponse:
    actor = actor_of(request)
    actions.delete_suite(actor, access.find_suite(actor, suite))
    return redirect("suites")


def _apply(
    request: HttpRequest, actor: Actor, suite: Suite, verb: str, given: dict[str, Any]
) -> HttpResponse:
    if verb == "freeze":
        edition = actions.freeze_edition(actor, suite, **given)
        return redirect("edition", suite.slug, edition.version)
    if verb == "release":
        project, version = given.pop("release").split(" ")
        actions.add_release(actor, suite, project=project, version=version, **given)
    elif verb == "import":
        _part, warnings = actions.import_results(actor, suite, **given)
        for warning in warnings:
            messages.warning(request, worded(warning))
    else:
        actions.set_ways(actor, suite, given["model"], split_names(given["names"]))
    return redirect("edit_suite", suite.slug)


def _base_context(actor: Actor, suite: Suite) -> dict[str, Any]:
    return {
        "suite": suite,
        "editions": access.visible_editions(actor, suite).defer("content"),
        "may_change": access.may_change(actor, suite),
    }
