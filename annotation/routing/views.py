from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from annotation.models import Task
from annotation.routing import actions
from annotation.routing.route_job import count_routable, held_back, uses_difficulty
from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import CountField
from benchwright.ui.pages import posted, project_page, refusals_on
from curation.difficulty.forms import PanelForm
from curation.sources.forms import LogForm


class RouteForm(forms.Form):
    limit = CountField(
        label=_("At most"),
        help_text=_("The hardest, taking the categories in turn. All if left empty."),
    )
    unscored = forms.BooleanField(label=_("Also route queries that have no score"), required=False)


@project_page()
def route_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = RouteForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.route(actor, project, **form.cleaned_data)
            return redirect("route", project.slug)
    context = {
        "form": form,
        "ready": count_routable(project),
        "held_back": held_back(project),
        "filtered": uses_difficulty(project),
        "waiting": Task.objects.filter(project=project).waiting().count(),
    }
    return TemplateResponse(request, "annotation/route.html", context)


@project_page()
def run_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    log, form = LogForm(**posted(request)), PanelForm(project, **posted(request))
    if log.is_valid() and form.is_valid():
        with refusals_on(log):
            actions.run(actor, project, **log.cleaned_data, **form.cleaned_data)
            return redirect("overview", project.slug)
    return TemplateResponse(request, "annotation/run.html", {"log": log, "form": form})
