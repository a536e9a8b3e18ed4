from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.models import TaskKind, TaskState
from annotation.tasks.forms import ReferenceForm, VerdictForm
from annotation.tasks.queue import next_task, skip_task, survey_queue
from annotation.tasks.submitting import submit_reference, submit_verdict
from benchwright.access import Actor, require
from benchwright.models import Project, Role
from benchwright.ui.pages import paginate, posted, project_page, refusals_on


@project_page(Role.ANNOTATOR)
def queue(request: HttpRequest, actor: Actor, project: Project, kind: TaskKind) -> HttpResponse:
    if kind == TaskKind.ADJUDICATE:
        require(actor, project, Role.CURATOR)
    if request.method == "POST":
        return _open_next(actor, project, kind, revisit=True)
    done = project.tasks.filter(kind=kind, holder=actor.person, state=TaskState.DONE)
    context = {
        "kind": kind,
        "queue": survey_queue(actor, project, kind),
        "page": paginate(
            request,
            done.select_related("revision", "query", "review", "written").order_by("-finished_at"),
        ),
    }
    return TemplateResponse(request, "annotation/queue.html", context)


@project_page(Role.ANNOTATOR)
def editor(
    request: HttpRequest, actor: Actor, project: Project, kind: TaskKind, id: int
) -> HttpResponse:
    task = get_object_or_404(project.tasks, pk=id, kind=kind)
    held = task.holder == actor.person and task.revision is not None
    if request.method != "POST" and not (held and task.state == TaskState.OPEN):
        messages.info(request, _("That task is finished, or is no longer yours."))
        return redirect(kind.value, project.slug)
    writing = kind == TaskKind.WRITE
    start = {"reference": task.content.reference, "evidences": task.content.evidences}
    form = (ReferenceForm if writing else VerdictForm)(initial=start, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            if writing:
                submit_reference(actor, task, **form.cleaned_data)
            else:
                submit_verdict(actor, task, **form.cleaned_data)
            outcome = _("Submitted") if writing else form.cleaned_data["verdict"].label
            messages.success(
                request, f"{outcome}: {Truncator(task.content.question[:200]).chars(80)}"
            )
            return _open_next(actor, project, kind)
    # Someone who has lost the task gets back what they typed, and sees no more of the task.
    context = {"task": task, "form": form, "held": held}
    return TemplateResponse(request, f"annotation/{'write' if writing else 'review'}.html", context)


@require_POST
@project_page(Role.ANNOTATOR)
def skip(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    task = get_object_or_404(project.tasks, pk=id)
    skip_task(actor, task)
    return _open_next(actor, project, TaskKind(task.kind))


def _open_next(
    actor: Actor, project: Project, kind: TaskKind, revisit: bool = False
) -> HttpResponse:
    task = next_task(actor, project, kind, revisit=revisit)
    if task is None:
        return redirect(kind.value, project.slug)
    return redirect(f"{kind}_task", project.slug, task.pk)
