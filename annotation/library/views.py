from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.library import actions
from benchwright.access import Actor, require, role_in
from benchwright.models import Project, Role
from benchwright.notices import worded
from benchwright.text import storable
from benchwright.ui.pages import ask_to_confirm, paginate, posted, project_page, refusals_on
from curation.sources.options import UploadForm

_SUGGESTIONS = 3
_RESULTS = 10
# Of a long document, this much is shown on each side of a quote.
_CONTEXT = 20_000


def _search(actor: Actor, project: Project, text: str, limit: int) -> list[Any]:
    # Imported here, so that other pages do not load NumPy.
    from annotation.library.searching import search_library

    return search_library(actor, project, storable(text), limit)


@project_page(Role.ANNOTATOR)
def library(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        require(actor, project, Role.CURATOR)
    form = UploadForm(**posted(request))
    form.fields["uploads"].help_text = _(
        "Text, Markdown, HTML, PDF, Word, or rows with a title and a text. "
        "One of the same name is replaced."
    )
    if form.is_valid():
        with refusals_on(form):
            added = actions.add_documents(actor, project, **form.cleaned_data)
            actions.start_embedding(actor, project)
            message = _("Added %(added)d, replaced %(replaced)d, unchanged %(unchanged)d.")
            messages.success(request, message % vars(added))
            for warning in added.warnings:
                messages.warning(request, worded(warning))
            _warn_of(request, added.flagged)
            return redirect("library", project.slug)
    words = request.GET.get("q", "")
    context = {
        "form": form if role_in(actor, project) == Role.CURATOR else None,
        "page": paginate(request, project.documents.defer("text").order_by("name")),
        "words": words,
        "passages": _search(actor, project, words, _RESULTS) if words else [],
    }
    return TemplateResponse(request, "annotation/library.html", context)


@project_page(Role.ANNOTATOR)
def document(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    found = get_object_or_404(project.documents, pk=id)
    # An address holds only the start of a long quote.
    quote = request.GET.get("quote", "").strip()
    before, marked, after = found.text.partition(quote) if quote else ("", "", found.text)
    if not marked:
        before, after = "", found.text
    elif request.GET.get("length", "").isdecimal():
        rest = max(0, int(request.GET["length"][:6]) - len(marked))
        marked, after = marked + after[:rest], after[rest:]
    context = {
        "document": found,
        "before": before[-_CONTEXT:],
        "marked": marked,
        "after": after[:_CONTEXT],
        "is_cut": max(len(before), len(after)) > _CONTEXT,
    }
    return TemplateResponse(request, "annotation/document.html", context)


@project_page()
def remove(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    found = get_object_or_404(project.documents, pk=id)
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Remove"),
            subject=found.name,
            consequence=_("References keep their quotes from it, and are flagged."),
            back=reverse("library", args=[project.slug]),
        )
    _warn_of(request, actions.remove_document(actor, found))
    return redirect("library", project.slug)


@require_POST
@project_page(Role.ANNOTATOR)
def suggest(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    """For the editor: what the writer searches for, or else the question and the reference."""
    typed = request.POST
    text = typed.get("words", "").strip()
    text = text or f"{typed.get('question', '')[-1000:]}\n{typed.get('reference', '')}"
    context = {"passages": _search(actor, project, text, _SUGGESTIONS), "can_add": True}
    return TemplateResponse(request, "annotation/passages.html", context)


def _warn_of(request: HttpRequest, flagged: list[int]) -> None:
    if flagged:
        message = _("References with a quote that is gone: %(count)d. The Checks page lists them.")
        messages.warning(request, message % {"count": len(flagged)})
