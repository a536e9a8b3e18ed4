from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor, visible_projects
from benchwright.notices import worded
from benchwright.text import split_names
from benchwright.ui.forms import offer
from benchwright.ui.pages import actor_of, ask_to_confirm, posted, refusals_on
from curation.sources.options import EncodingForm, UploadForm
from evaluation.leaderboard.tables import labelled, table_keys_of
from evaluation.models import Suite
from evaluation.suites import access, actions, documents
from evaluation.suites.caveats import edition_notes
from evaluation.suites.report import compile_report, parts_of
from exports.formats.item import TEST
from exports.models import Release


class SuiteForm(forms.Form):
    slug = forms.CharField(label=_("Short name"))
    name = forms.CharField(label=_("Title"), required=False)


class AbilityForm(forms.Form):
    ability = forms.CharField(label=_("Ability"), widget=forms.TextInput({"list": "abilities"}))


class ReleaseForm(AbilityForm):
    release = forms.ChoiceField(
        label=_("Version and table"),
        help_text=_("A version alone stands for the table that its leaderboard opens with."),
    )

    def clean_release(self) -> dict[str, Any]:
        project, version, *table = self.cleaned_data["release"].split(" ", 3)
        chosen = {"project": project, "version": version}
        if table:
            chosen.update(board=int(table[0]), judge=table[1])
        return chosen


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
    offer(shown["release"], "release", _release_choices(actor))
    if verb in shown and shown[verb].is_valid():
        with refusals_on(shown[verb]):
            return _apply(request, actor, found, verb, shown[verb].cleaned_data)
    context = {"forms": shown, "parts": parts_of(actor, found), **_base_context(actor, found)}
    return TemplateResponse(request, "evaluation/suite_edit.html", context)


def remove_part(request: HttpRequest, suite: str, id: int) -> HttpResponse:
    actor = actor_of(request)
    found = access.find_suite(actor, suite)
    access.require_may_change(actor, found)
    if request.method != "POST":
        part = get_object_or_404(access.visible_parts(actor, found), pk=id)
        return ask_to_confirm(
            request,
            verb=_("Remove"),
            subject=f"{part.ability}: {part.title}",
            consequence=_(
                "It leaves the suite, and results that were imported for it are deleted. "
                "Editions keep what they have."
            ),
            back=reverse("edit_suite", args=[suite]),
        )
    actions.remove_part(actor, found, id)
    return redirect("edit_suite", suite)


@require_POST
def remove_ways(request: HttpRequest, suite: str) -> HttpResponse:
    actor = actor_of(request)
    model = request.POST.get("model", "")
    actions.set_ways(actor, access.find_suite(actor, suite), model, [])
    return redirect("edit_suite", suite)


def delete(request: HttpRequest, suite: str) -> HttpResponse:
    actor = actor_of(request)
    found = access.find_suite(actor, suite)
    access.require_may_change(actor, found)
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Delete the suite"),
            subject=found.name,
            consequence=_(
                "The suite and the results that were imported for it are deleted. Its releases "
                "and their leaderboards stay."
            ),
            back=reverse("edit_suite", args=[suite]),
        )
    actions.delete_suite(actor, found)
    return redirect("suites")


def _release_choices(actor: Actor) -> Iterator[tuple[str, str]]:
    """Each release, and after it each of its tables."""
    releases = Release.objects.filter(project__in=visible_projects(actor), withdrawn_at=None)
    for release in releases.select_related("project"):
        title = f"{release.project.slug} {release.version}"
        yield title, title
        for key, label in labelled(table_keys_of(release, (TEST,))):
            yield f"{title} {key.facts['board']} {key.judge}", f"{title} · {label}"


def _apply(
    request: HttpRequest, actor: Actor, suite: Suite, verb: str, given: dict[str, Any]
) -> HttpResponse:
    if verb == "freeze":
        edition = actions.freeze_edition(actor, suite, **given)
        return redirect("edition", suite.slug, edition.version)
    if verb == "release":
        actions.add_release(actor, suite, ability=given["ability"], **given["release"])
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
