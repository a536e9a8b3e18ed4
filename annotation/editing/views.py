"""Pages that add a question, try an item out, and change a query outside a task."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotation.checks.runner import CheckRunner
from annotation.editing.actions import edit_query, replace_finding, restore_revision
from annotation.editing.questions import check_question, write_question, written_by
from annotation.editing.trials import try_item
from annotation.models import Policy
from annotation.revisions.actions import form_values
from annotation.tasks.forms import CheckedForm, ItemForm
from benchwright.access import Actor
from benchwright.chunks import MAX_COUNT
from benchwright.errors import Refused
from benchwright.models import Project, Role
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import cleaned, go_back, paginate, posted, project_page, refusals_on
from curation.queries.actions import find_query
from curation.queries.categories import category_names


@project_page(Role.ANNOTATOR)
def questions(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = CheckedForm(**posted(request))
    valid = form.is_valid()
    if "live" in request.GET:
        return TemplateResponse(request, "annotation/live.html", _checks_context(project, form))
    if valid:
        with refusals_on(form):
            query = write_question(actor, project, **form.cleaned_data)
            messages.success(request, _("Added as #%(id)d.") % {"id": query.pk})
            if query.redacted:
                message = _("Personal data in it was replaced: %(kinds)s.")
                messages.warning(request, message % {"kinds": ", ".join(query.redacted)})
            return redirect("questions", project.slug)
    context = {
        "form": form,
        **_checks_context(project, form),
        "categories": category_names(project),
        "guidelines": Policy.of(project).shown_guidelines,
        "state": {"key": f"{actor.person.pk} {project.pk} question", "version": 0},
        "page": paginate(request, written_by(actor, project)),
    }
    return TemplateResponse(request, "annotation/questions.html", context)


def _checks_context(project: Project, form: CheckedForm) -> dict[str, Any]:
    typed = getattr(form, "cleaned_data", {})
    check_runner = CheckRunner(project)
    return {
        "reference": typed.get("reference", ""),
        "dismiss": typed.get("dismiss"),
        "alerts": check_runner.alerts(check_question(check_runner, typed)),
        "reading": check_runner.reading,
    }


class TryForm(ItemForm):
    reply = TextArea(required=False)


@require_POST
@project_page(Role.ANNOTATOR)
def trial(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    context: dict[str, Any] = {}
    try:
        given = cleaned(TryForm(request.POST))
        typed = {name: given.get(name, "") for name in ("kind", "reference", "payload", "reply")}
        context["trials"] = try_item(actor, project, **typed)
    except Refused as refusal:
        context["refusal"] = str(refusal)
    return TemplateResponse(request, "annotation/trials.html", context)


class EditForm(ItemForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)


@project_page()
def edit(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    shown = form_values(query.current)
    number = query.current.number
    form = EditForm(initial={**shown, "revision": number}, **posted(request))
    # What the editor's JavaScript reads, as `state` in editor/fields.js.
    state: dict[str, Any] = {"key": f"{actor.person.pk} {query.pk} edit", "version": number}
    if form.is_valid():
        with refusals_on(form):
            # The form holds a payload as text, so the action has to tell whether it changed.
            changes = {
                name: value
                for name, value in form.cleaned_data.items()
                if name == "payload" or value != shown.get(name)
            }
            edit_query(actor, query, **changes)
            messages.success(request, _("Saved."))
            return redirect("query", project.slug, id)
        if form.cleaned_data["revision"] != number:
            # Someone else has saved meanwhile. The page shows their text beside this one.
            base = query.revisions.filter(number=form.cleaned_data["revision"]).first()
            state.update(other=shown, base=base and form_values(base))
    context = {"query": query, "form": form, "categories": category_names(project), "state": state}
    return TemplateResponse(request, "annotation/edit.html", context)


class RestoreForm(forms.Form):
    revision = forms.IntegerField(min_value=1, max_value=MAX_COUNT)
    number = forms.IntegerField(min_value=1, max_value=MAX_COUNT)


@require_POST
@project_page()
def restore(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    restore_revision(actor, find_query(project, id), **cleaned(RestoreForm(request.POST)))
    messages.success(request, _("Restored, as a new revision."))
    return redirect("query", project.slug, id)


@require_POST
@project_page()
def replace(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    replace_finding(actor, get_object_or_404(project.findings, pk=id))
    return go_back(request)
