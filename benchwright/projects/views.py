from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, project_page


@project_page()
def audit_trail(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, project.audit_events.select_related("user"))
    return TemplateResponse(request, "benchwright/audit.html", {"page": page})
