from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, project_page
from exports.releases.actions import find_release
from exports.releases.exporting import download_release


@project_page()
def releases(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, project.releases.select_related("set", "created_by"))
    return TemplateResponse(request, "exports/releases.html", {"page": page})


@project_page()
def release_page(
    request: HttpRequest, actor: Actor, project: Project, version: str
) -> HttpResponse:
    release = find_release(project, version)
    context = {"release": release, "page": paginate(request, release.items.all())}
    return TemplateResponse(request, "exports/release.html", context)


@project_page()
def download(
    request: HttpRequest, actor: Actor, project: Project, version: str
) -> HttpResponseBase:
    return download_release(actor, find_release(project, version))
