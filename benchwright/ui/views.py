from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.models import Project, Role
from benchwright.ui.pages import error_page, project_page


@project_page(Role.ANNOTATOR)
def counts(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    return TemplateResponse(request, "components/counts.html")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _("Not found.")
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=404)
    return error_page(request, message, 404)
