from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.stages.options import options_from
from benchwright.ui.pages import cleaned, project_page
from curation.difficulty.stage import KeepStage, ShareOptions, share_card, share_form


@project_page()
def share_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    """A GET previews the share, and a POST applies it."""
    if request.method == "POST":
        values = cleaned(share_form(project, data=request.POST))
        KeepStage().start(actor, project, options_from(ShareOptions, values))
        return redirect("difficulty", project.slug)
    form = share_form(project, data=request.GET)
    asked = options_from(ShareOptions, form.cleaned_data) if form.is_valid() else None
    return TemplateResponse(request, "curation/share.html", share_card(project, asked))
