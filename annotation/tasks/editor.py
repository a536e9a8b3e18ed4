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
from annotation.revisions.actions import CORRECTABLE, form_values, with_unix_newlines
from annotation.tasks.autosave import resume
from annotation.tasks.context import TaskContext, task_context
from annotation.tasks.forms import ChoiceForm, OwnAnswerForm, ReferenceForm, VerdictForm
from annotation.tasks.own_answers import give_own_answer
from annotation.tasks.queue import renew_lease
from annotation.tasks.submitting import submit_reference, submit_verdict
from annotation.tasks.views import open_next
from benchwright.access import Actor, require
from benchwright.items.content import ANSWER_FIELDS, FIELDS, LABEL_FIELDS, empty
from benchwright.models import Project, Role
from benchwright.text import opening
from benchwright.ui.pages import cleaned, posted, project_page, refusals_on
from curation.models import Reason, Revision

_TYPED_FIELDS = (*FIELDS, "started_from")


# The Back button must not show a form that is older than the autosave.
@never_cache
@project_page(Role.ANNOTATOR)
def editor(
    request: HttpRequest, actor: Actor, project: Project, kind: TaskKind, id: int
) -> HttpResponse:
    if kind == TaskKind.ADJUDICATE:
        require(actor, project, Role.CURATOR)
    task = get_object_or_404(Task.with_controls, project=project, pk=id, kind=kind)
    if request.method != "POST" and not task.is_held_by(actor.user):
        messages.info(request, _("That task is finished, or is no longer yours."))
        return redirect(kind.value, project.slug)
    shown = TaskContext(actor, task)
    resumed = resume(shown.autosave, task)
    # Whether this is the step in which a verifier gives their own answer.
    answering = shown.reference_hidden or "answer" in request.POST
    if answering and request.method == "POST" and "answer" not in request.POST:
        # The policy changed after their page was drawn. Their comment goes along to the next step.
        messages.warning(request, _("This project now wants your own answer before your verdict."))
        verdict = VerdictForm(request.POST)
        form: forms.Form = OwnAnswerForm(
            initial={name: verdict[name].value() for name in ("comment", "dismiss")}
        )
    else:
        form = _form_class(kind, answering)(initial=resumed.initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            return _submit(request, actor, task, form)
        # The refused submission was rolled back, but not in memory.
        task = Task.with_controls.get(pk=id)
        shown = TaskContext(actor, task)
    renew_lease(actor, task)
    # What the editor's JavaScript reads, as `state` in editor/fields.js.
    state: dict[str, Any] = {
        "key": f"{actor.person.pk} {task.query_id} {kind}",
        "url": reverse("task_autosave", args=[task.pk]),
        "version": shown.autosave.version,
        "client": shown.autosave.client,
        "other": resumed.conflicting,
        "base": {},
        "starts": {},
    }
    context = {
        "task": task,
        "form": form,
        "task_context": None,
        "held": task.is_held_by(actor.user),
        "dismiss": form["dismiss"].value() if "dismiss" in form.fields else {},
        "state": state,
    }
    # Someone who has lost the task gets back what they typed, and sees no more of it.
    if task.holder == actor.person and task.revision is not None:
        context["task_context"] = shown
        context |= _checks_context(shown, form) | _form_context(shown, form)
        state["base"] = _correctable(task.content)
        state["starts"] = _starting_values(shown)
        stale = task.state != TaskState.OPEN or task.revision_id != task.query.revision_id
        if stale and kind == TaskKind.WRITE and task.query.dropped != Reason.ERASED:
            state["other"] = form_values(task.written or task.query.current)
    page = "answer" if answering else kind
    return TemplateResponse(request, f"annotation/{page}.html", context)


@require_POST
@project_page(Role.ANNOTATOR)
def live(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    """The preview and the checks, as someone types or chooses, or a worker reads the claims."""
    task = get_object_or_404(Task.with_controls, project=project, pk=id)
    shown = task_context(actor, task)
    writing = task.kind == TaskKind.WRITE
    form = ReferenceForm(request.POST) if writing else ChoiceForm(request.POST)
    context = {"dismiss": cleaned(form)["dismiss"], "form": form, "task": task}
    context |= _checks_context(shown, form)
    page = "live" if writing else "alerts"
    return TemplateResponse(request, f"annotation/{page}.html", context)


def _form_class(kind: TaskKind, answering: bool) -> type[forms.Form]:
    if answering:
        return OwnAnswerForm
    return ReferenceForm if kind == TaskKind.WRITE else VerdictForm


def _correctable(content: Revision) -> dict[str, Any]:
    shown = form_values(content)
    return {name: shown[name] for name in CORRECTABLE}


def _starting_values(context: TaskContext) -> dict[str, dict[str, Any]]:
    """What each "Start from this" or "Restore" button puts in the form, by the button's name."""
    starts: dict[str, dict[str, Any]] = {
        each.name: {"reference": with_unix_newlines(each.text)} for each in context.starts
    }
    if context.content.has_drafted_criteria:
        starts["criteria"] = {"criteria": form_values(context.content)["criteria"]}
    for version in context.history:
        values = form_values(version.revision)
        name = f"revision:{version.revision.number}"
        starts[name] = {field: values[field] for field in (*ANSWER_FIELDS, "kind")}
    return starts


def _form_context(context: TaskContext, form: forms.Form) -> dict[str, Any]:
    """The template variables that only one kind of form needs."""
    if isinstance(form, VerdictForm):
        return {"questioned": [str(number) for number in form["questioned"].value() or []]}
    if not isinstance(form, ReferenceForm):
        return {}
    stored = _correctable(context.content)
    typed = {name: with_unix_newlines(form[name].value() or empty(name)) for name in stored}
    categories = context.task.project.categories.filter(parent=None)
    labels = context.content.content.values(LABEL_FIELDS).values()
    return {
        "corrected": typed != stored,
        "categories": categories.values_list("name", flat=True),
        "needs_criteria": not set(labels).isdisjoint(context.policy.needs_criteria),
    }


def _checks_context(context: TaskContext, form: forms.Form) -> dict[str, Any]:
    values = getattr(form, "cleaned_data", form.initial)
    if not isinstance(form, ReferenceForm):
        chosen = context.chosen_revision(values.get("version"))
        return {
            "alerts": context.alerts(version=chosen.number),
            "reading": context.check_runner.reading,
            "reference": chosen.reference,
            "chosen": chosen.number if len(context.disputed) > 1 else None,
        }
    typed = {name: values[name] for name in _TYPED_FIELDS if name in values}
    typed.setdefault("reference", "")
    return {
        "alerts": context.alerts(typed),
        "reading": context.check_runner.reading,
        "reference": typed["reference"],
    }


def _submit(request: HttpRequest, actor: Actor, task: Task, form: forms.Form) -> HttpResponse:
    if isinstance(form, OwnAnswerForm):
        typed = dict(form.cleaned_data)
        give_own_answer(actor, task, typed.pop("answer"), typed)
        return redirect(request.path)
    if isinstance(form, ReferenceForm):
        submit_reference(actor, task, **form.cleaned_data)
        outcome = _("Submitted")
    else:
        submit_verdict(actor, task, **form.cleaned_data)
        outcome = form.cleaned_data["verdict"].label
    messages.success(request, f"{outcome}: {opening(task.content.question, 80)}")
    if task.lesson:
        messages.info(request, task.lesson)
    return open_next(actor, task.project, TaskKind(task.kind))
