from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotation.editing.actions import edit_query, replace_finding
from annotation.tasks.forms import ReferenceForm
from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import go_back, posted, project_page, refusals_on
from curation.models import Revision
from curation.queries.actions import find_query
from curation.queries.categories import category_names


class EditForm(ReferenceForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    question = TextArea(label=_("Question"))
    category = forms.CharField(
        label=_("Category"), required=False, widget=forms.TextInput({"list": "categories"})
    )
    subcategory = forms.CharField(label=_("Subcategory"), required=False)

    field_order = ["question", "category", "subcategory"]


@project_page()
def edit(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    shown = _as_shown(query.current)
    form = EditForm(initial={**shown, "revision": query.current.number}, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            changes = {k: v for k, v in form.cleaned_data.items() if v != shown.get(k)}
            edit_query(actor, query, **changes)
            messages.success(request, _("Saved."))
            return redirect("query", project.slug, id)
    context = {"query": query, "form": form, "categories": category_names(project)}
    return TemplateResponse(request, "annotation/edit.html", context)


@require_POST
@project_page()
def replace(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    replace_finding(actor, get_object_or_404(project.findings, pk=id))
    return go_back(request)


def _as_shown(revision: Revision) -> dict[str, object]:
    """A browser rewrites line breaks, and that alone must not count as an edit."""

    def plain(text: str) -> str:
        return text.replace("\r\n", "\n").replace("\r", "\n")

    return {
        "question": plain(revision.question),
        "category": revision.category,
        "subcategory": revision.subcategory,
        "reference": plain(revision.reference),
        "evidences": [{**each, "quote": plain(each["quote"])} for each in revision.evidences],
    }
