from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, project_page
from curation.sources.rejections import download_rejections
from curation.sources.undoing import undo_import


@project_page()
def source_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=id)
    context = {"source": source, "page": paginate(request, source.rejections.all())}
    return TemplateResponse(request, "curation/source.html", context)


@project_page()
def rejections(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponseBase:
    return download_rejections(get_object_or_404(project.sources, pk=id))


@project_page()
def undo(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=id)
    if request.method != "POST":
        return TemplateResponse(request, "curation/undo.html", {"source": source})
    undo_import(actor, source)
    return redirect("ingest", project.slug)
