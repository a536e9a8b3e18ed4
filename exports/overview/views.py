from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from benchwright.access import Actor, role_in
from benchwright.models import Project, Role
from benchwright.ui.pages import project_page
from curation.funnel import funnel_of
from exports.overview.advice import next_step
from exports.overview.steps import steps_of


@project_page(Role.ANNOTATOR)
def overview(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    funnel = funnel_of(project)
    context = {
        "funnel": funnel,
        "steps": steps_of(project, funnel),
        "advice": next_step(actor, project, funnel),
        "curator": role_in(actor, project) == Role.CURATOR,
        "jobs": project.jobs.active().filter(parent=None),
        "last_job": project.jobs.filter(parent=None).first(),
        "release": project.releases.first(),
    }
    return TemplateResponse(request, "exports/overview.html", context)
