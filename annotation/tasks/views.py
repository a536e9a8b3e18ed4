"""The pages around the editor: each kind's queue, skipping a task, and commenting."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.models import Autosave, Policy, Task, TaskKind, TaskState
from annotation.tasks.areas import LANGUAGES
from annotation.tasks.autosave import discard
from annotation.tasks.comments import add_comment
from annotation.tasks.context import TaskContext
from annotation.tasks.control_tasks import disguise, has_run_out_of_practice
from annotation.tasks.eligibility import membership_of
from annotation.tasks.feedback import dropped_references
from annotation.tasks.forms import ReasonForm
from annotation.tasks.queue import backlog_of, next_task, skip_task
from annotation.tasks.submitting import report_task
from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.models import Project, Role
from benchwright.notices import worded
from benchwright.ui.forms import CountField, TextArea
from benchwright.ui.pages import PAGE_SIZE, ask_to_confirm, cleaned, go_back, paginate, project_page
from curation.queries.actions import find_query


class StartForm(forms.Form):
    task = CountField()


@project_page(Role.ANNOTATOR)
def queue(request: HttpRequest, actor: Actor, project: Project, kind: TaskKind) -> HttpResponse:
    if kind == TaskKind.ADJUDICATE:
        require(actor, project, Role.CURATOR)
    if request.method == "POST":
        wanted = cleaned(StartForm(request.POST))["task"]
        return open_next(actor, project, kind, revisit=True, wanted=wanted)
    own = Task.with_controls.filter(project=project, kind=kind, holder=actor.person)
    done = own.filter(state=TaskState.DONE).select_related("revision", "query", "review", "written")
    page = paginate(request, done.order_by("-finished_at"))
    policy = Policy.of(project)
    for task in page:
        disguise(task, policy)
    autosaves = Autosave.objects.filter(query__project=project, user=actor.person, kind=kind)
    member = membership_of(actor, project)
    context = {
        "kind": kind,
        "queue": backlog_of(actor, project, kind),
        "areas": [*member.areas, *(LANGUAGES[code] for code in member.languages)],
        "autosaves": autosaves.exclude(content={})[:PAGE_SIZE],
        "dropped": dropped_references(actor, project) if kind == TaskKind.WRITE else [],
        "page": page,
        "held_back": kind == TaskKind.VERIFY
        and not own.filter(state=TaskState.OPEN).exists()
        and has_run_out_of_practice(policy, member),
    }
    return TemplateResponse(request, "annotation/queue.html", context)


@project_page(Role.ANNOTATOR)
def discard_autosave(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    found = Autosave.objects.filter(pk=id, user=actor.person, query__project=project)
    autosave = found.first()
    back = reverse(autosave.kind if autosave else "write", args=[project.slug])
    if autosave and request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Discard"),
            subject=f"{_('Your unsubmitted text')} · #{autosave.query_id}",
            consequence=_("What you typed for this task is deleted for good."),
            back=back,
        )
    discard(found)
    return redirect(back)


def open_next(
    actor: Actor, project: Project, kind: TaskKind, revisit: bool = False, wanted: int | None = None
) -> HttpResponse:
    """Take the next task and redirect to it, or to the queue's page if there is none."""
    task = next_task(actor, project, kind, revisit=revisit, wanted=wanted)
    if task is None:
        return redirect(kind.value, project.slug)
    return redirect(f"{kind}_task", project.slug, task.pk)


@require_POST
@project_page(Role.ANNOTATOR)
def skip(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    task = get_object_or_404(Task.with_controls, project=project, pk=id)
    given = cleaned(ReasonForm(request.POST))
    if "report" in request.POST:
        report_task(actor, task, **given)
        messages.success(request, _("Reported. A curator will decide."))
        if task.lesson:
            messages.info(request, task.lesson)
    else:
        skip_task(actor, task, **given)
    return open_next(actor, project, TaskKind(task.kind))


class CommentForm(forms.Form):
    text = TextArea(required=False)


@require_POST
@project_page()
def comment_on_query(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    add_comment(actor, find_query(project, id), **cleaned(CommentForm(request.POST)))
    return go_back(request)


@require_POST
@project_page(Role.ANNOTATOR)
def comment_on_task(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    """The editor sends this without leaving the page, and is given the thread back."""
    task = get_object_or_404(Task.with_controls, project=project, pk=id)
    in_place = "X-In-Place" in request.headers
    try:
        add_comment(actor, task.query, task=task, **cleaned(CommentForm(request.POST)))
    except Refused as refusal:
        if in_place:
            return HttpResponse(worded(str(refusal)), "text/plain; charset=utf-8", refusal.status)
        raise
    if not in_place:
        return go_back(request)
    return TemplateResponse(
        request, "annotation/thread.html", {"thread": TaskContext(actor, task).thread}
    )
