from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, role_in
from benchwright.chunks import MAX_COUNT
from benchwright.errors import Conflict, NotFound
from benchwright.judging.verdicts import HIGHEST
from benchwright.models import Project, Role
from benchwright.ui.forms import CriterionNumbers, TextArea, offer
from benchwright.ui.pages import ask_to_confirm, posted, project_page, refusals_on
from evaluation.rating import sampling, tasks
from evaluation.runs.actions import active_versions
from evaluation.runs.evaluated import evaluable_models


class SampleForm(forms.Form):
    version = forms.ChoiceField(label=_("Version"))
    questions = forms.IntegerField(
        label=_("Questions"), min_value=1, max_value=MAX_COUNT, initial=sampling.DEFAULT_QUESTIONS
    )
    people = forms.IntegerField(
        label=_("People for each answer"),
        min_value=1,
        initial=1,
        help_text=_("With two or more, you see how far they agree."),
    )
    models = forms.MultipleChoiceField(
        label=_("Models"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("If none is ticked, all that have answered."),
    )


class CommentForm(forms.Form):
    comment = TextArea(label=_("Why, if you want to say"), required=False, rows=2)


class ScoreForm(CommentForm):
    score = forms.IntegerField(widget=forms.HiddenInput)


class ChecklistForm(CommentForm):
    met = CriterionNumbers()


@project_page(Role.ANNOTATOR)
def queue(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        return _to_next_task(actor, project)
    return _queue_page(request, actor, project)


def _queue_page(
    request: HttpRequest, actor: Actor, project: Project, unsaved_comment: str = ""
) -> HttpResponse:
    rated = project.rating_tasks.filter(holder=actor.user, rating__isnull=False)
    context = {
        "count": tasks.count_open(actor, project),
        "recent": rated.select_related("rating", "item").order_by("-rating")[:10],
        "curator": role_in(actor, project) == Role.CURATOR,
        "unsaved_comment": unsaved_comment,
    }
    return TemplateResponse(request, "evaluation/rating_queue.html", context)


@project_page(Role.ANNOTATOR)
def task_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    try:
        task = tasks.find_task(actor, project, id)
    except (NotFound, Conflict):
        messages.warning(request, _("That rating task was taken back, or is someone else's now."))
        comment = request.POST.get("comment", "")
        if comment.strip():
            return _queue_page(request, actor, project, comment)
        return redirect("rate", project.slug)
    if "skip" in request.POST:
        tasks.skip(actor, project, id)
        return _to_next_task(actor, project)
    shown = tasks.shown_in(actor, task)
    form_class = ChecklistForm if shown["criteria"] else ScoreForm
    form = form_class(initial={"comment": shown["comment"]}, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            tasks.rate(actor, project, id, **form.cleaned_data)
            return _to_next_task(actor, project)
    context = {"task": shown, "form": form, "scores": range(1, HIGHEST + 1)}
    return TemplateResponse(request, "evaluation/rating_task.html", context)


@project_page()
def sample(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = SampleForm(**posted(request))
    offer(form, "version", ((name, name) for name in active_versions(project)))
    offer(form, "models", ((name, name) for name in evaluable_models(project)))
    if form.is_valid():
        with refusals_on(form):
            counts = sampling.sample_answers(actor, project, **form.cleaned_data)
            messages.success(request, _("New rating tasks: %(tasks)d.") % counts)
            return redirect("rate", project.slug)
    context = {"form": form, "progress": sampling.progress_of(project)}
    return TemplateResponse(request, "evaluation/rating_sample.html", context)


@project_page()
def close(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Take back those that wait"),
            subject=_("Rating tasks: %(open)d") % sampling.progress_of(project),
            consequence=_(
                "They are deleted, also those that someone has open now. Ratings that were given "
                "stay."
            ),
            back=reverse("sample_answers", args=[project.slug]),
        )
    sampling.close_tasks(actor, project)
    return redirect("sample_answers", project.slug)


def _to_next_task(actor: Actor, project: Project) -> HttpResponse:
    task = tasks.next_task(actor, project)
    if task is None:
        return redirect("rate", project.slug)
    return redirect("rating_task", project.slug, task.pk)
