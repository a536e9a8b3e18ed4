from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotation.editing.actions import edit_query, replace_finding, restore_revision
from annotation.editing.revising import as_shown
from annotation.tasks.forms import ItemForm
from benchwright.access import Actor
from benchwright.chunks import MAX_COUNT
from benchwright.models import Project
from benchwright.ui.pages import cleaned, go_back, posted, project_page, refusals_on
from curation.queries.actions import find_query
from curation.queries.categories import category_names


class EditForm(ItemForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class RestoreForm(forms.Form):
    revision = forms.IntegerField(min_value=1, max_value=MAX_COUNT)
    number = forms.IntegerField(min_value=1, max_value=MAX_COUNT)


@project_page()
def edit(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    shown, number = as_shown(query.current), query.current.number
    form = EditForm(initial={**shown, "revision": number}, **posted(request))
    state: dict[str, Any] = {"key": f"{actor.person.pk} {query.pk} edit", "version": number}
    if form.is_valid():
        with refusals_on(form):
            changes = {
                k: v for k, v in form.cleaned_data.items() if v != shown.get(k) or k == "payload"
            }
            edit_query(actor, query, **changes)
            messages.success(request, _("Saved."))
            return redirect("query", project.slug, id)
        if form.cleaned_data["revision"] != number:
            base = query.revisions.filter(number=form.cleaned_data["revision"]).first()
            state.update(other=shown, base=base and as_shown(base))
    context = {"query": query, "form": form, "categories": category_names(project), "state": state}
    return TemplateResponse(request, "annotation/edit.html", context)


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
