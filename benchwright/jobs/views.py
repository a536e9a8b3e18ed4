from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from benchwright.access import Actor
from benchwright.jobs import actions
from benchwright.models import Project
from benchwright.ui.pages import go_back, paginate, project_page


@project_page()
def jobs(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, project.jobs.all())
    return TemplateResponse(request, "benchwright/jobs.html", {"page": page})


@project_page()
def progress(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=id)
    if not job.is_active:
        # The job has changed whatever the page shows around it.
        return HttpResponseClientRefresh()
    return TemplateResponse(request, "components/job_progress.html", {"job": job})


@require_POST
@project_page()
def cancel(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.cancel_job(actor, get_object_or_404(project.jobs, pk=id))
    return go_back(request)


@require_POST
@project_page()
def resume(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.resume_job(actor, get_object_or_404(project.jobs, pk=id))
    return go_back(request)
