from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import go_back, project_page
from evaluation.runs.actions import hide_run


@require_POST
@project_page()
def hide(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    hide_run(actor, project, id, hidden="restore" not in request.POST)
    return go_back(request)
