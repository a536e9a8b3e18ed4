"""The page on which a task is done."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import Task, TaskKind, TaskState
from annotation.revisions.actions import CORRECTABLE, as_shown, with_plain_breaks
from annotation.tasks.autosave import resume
from annotation.tasks.context import TaskContext, task_context
from annotation.tasks.forms import OwnAnswerForm, ReferenceForm, VerdictForm
from annotation.tasks.own_answers import give_own_answer
from annotation.tasks.queue import renew_lease
from annotation.tasks.submitting import submit_reference, submit_verdict
from annotation.tasks.views import open_next
from benchwright.access import Actor, require
from benchwright.items.content import ANSWER_FIELDS, FIELDS, empty
from benchwright.models import Project, Role
from benchwright.text import opening
from benchwright.ui.pages import cleaned, posted, project_page, refusals_on
from curation.models import Reason, Revision

_TYPED = (*FIELDS, "started_from")


# The Back button must not show a form whose draft has moved on.
@never_cache
@project_page(Role.ANNOTATOR)
def editor(
    request: HttpRequest, actor: Actor, project: Project, kind: TaskKind, id: int
) -> HttpResponse:
    if kind == TaskKind.ADJUDICATE:
        require(actor, project, Role.CURATOR)
    task = get_object_or_404(project.tasks, pk=id, kind=kind)
    if request.method != "POST" and not task.is_held_by(actor.user):
        messages.info(request, _("That task is finished, or is no longer yours."))
        return redirect(kind.value, project.slug)
    desk = TaskContext(actor, task)
    initial, other = resume(desk.autosave, task)
    answering = "answer" in request.POST if request.method == "POST" else desk.withheld
    shape = OwnAnswerForm if answering else ReferenceForm if kind == TaskKind.WRITE else VerdictForm
    form: forms.Form = shape(initial=initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            return _submit(request, actor, task, form)
        # The refused submission was rolled back, but not in memory.
        desk = TaskContext(actor, task := Task.objects.get(pk=id))
    renew_lease(actor, task)
    theirs = task.holder == actor.person and task.revision is not None
    stale = task.state != TaskState.OPEN or task.revision_id != task.query.revision_id
    if theirs and stale and kind == TaskKind.WRITE and task.query.dropped != Reason.ERASED:
        other = as_shown(task.written or task.query.current)
    context = {
        "task": task,
        "form": form,
        # Someone who has lost the task gets back what they typed, and sees no more of it.
        "desk": desk if theirs else None,
        "held": task.is_held_by(actor.user),
        "dismiss": form["dismiss"].value() if "dismiss" in form.fields else {},
        "state": {
            "key": f"{actor.person.pk} {task.query_id} {kind}",
            "url": reverse("task_draft", args=[task.pk]),
            "version": desk.autosave.version,
            "client": desk.autosave.client,
            "other": other,
            "base": _correctable(task.content) if theirs else {},
            "starts": _starts(desk) if theirs else {},
        },
        **(_checked(desk, form) | _particulars(desk, form) if theirs else {}),
    }
    page = "answer" if answering else kind
    return TemplateResponse(request, f"annotation/{page}.html", context)


@require_POST
@project_page(Role.ANNOTATOR)
def live(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    """The preview and the checks, as one types."""
    form = ReferenceForm(request.POST)
    context = {"dismiss": cleaned(form)["dismiss"], "form": form}
    context |= _checked(task_context(actor, get_object_or_404(project.tasks, pk=id)), form)
    return TemplateResponse(request, "annotation/live.html", context)


def _correctable(content: Revision) -> dict[str, Any]:
    shown = as_shown(content)
    return {name: shown[name] for name in CORRECTABLE}


def _starts(desk: TaskContext) -> dict[str, dict[str, Any]]:
    """What each button that offers a text puts in the form."""
    earlier = {f"revision:{v.revision.number}": as_shown(v.revision) for v in desk.history}
    return {start.name: {"reference": with_plain_breaks(start.text)} for start in desk.starts} | {
        name: {field: shown[field] for field in (*ANSWER_FIELDS, "kind")}
        for name, shown in earlier.items()
    }


def _particulars(desk: TaskContext, form: forms.Form) -> dict[str, Any]:
    if isinstance(form, ReferenceForm):
        shown = _correctable(desk.content)
        typed = {name: with_plain_breaks(form[name].value() or empty(name)) for name in shown}
        return {
            "corrected": typed != shown,
            "categories": desk.task.project.categories.filter(parent=None).values_list(
                "name", flat=True
            ),
        }
    return {"chosen": getattr(form, "cleaned_data", {}).get("version") or desk.content.number}


def _checked(desk: TaskContext, form: forms.Form) -> dict[str, Any]:
    if not isinstance(form, ReferenceForm):
        return {"alerts": desk.alerts(), "reference": desk.content.reference}
    values = getattr(form, "cleaned_data", form.initial)
    typed = {"reference": "", **{name: values[name] for name in _TYPED if name in values}}
    return {"alerts": desk.alerts(typed), "reference": typed["reference"]}


def _submit(request: HttpRequest, actor: Actor, task: Task, form: forms.Form) -> HttpResponse:
    if isinstance(form, OwnAnswerForm):
        give_own_answer(actor, task, **form.cleaned_data)
        return redirect(request.path)
    if isinstance(form, ReferenceForm):
        submit_reference(actor, task, **form.cleaned_data)
        outcome = _("Submitted")
    else:
        submit_verdict(actor, task, **form.cleaned_data)
        outcome = form.cleaned_data["verdict"].label
    messages.success(request, f"{outcome}: {opening(task.content.question, 80)}")
    return open_next(actor, task.project, TaskKind(task.kind))
