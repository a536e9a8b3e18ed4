from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import go_back, paginate, project_page
from curation.asking.views import stage_page
from evaluation.runs.actions import evaluate, hide_run, preview_evaluation, runs_of
from evaluation.runs.forms import EvaluateForm


@project_page()
def evaluate_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    return stage_page(
        request,
        actor,
        project,
        EvaluateForm,
        evaluate,
        preview_evaluation,
        lambda: {"page": paginate(request, runs_of(project))},
    )


@require_POST
@project_page()
def hide(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    hide_run(actor, project, id, hidden="restore" not in request.POST)
    return go_back(request)
