from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import offer
from benchwright.ui.pages import posted, project_page, refusals_on
from curation.asking.forms import AskingForm
from curation.asking.views import stage_page
from curation.judges.choosing import working_judges
from evaluation.agreement.marks import raters_of
from evaluation.judges import actions
from evaluation.judges.training import download_training_data, teachers_of


class ScoreForm(AskingForm):
    stage = "judge"
    page = "score_rated"
    template = "evaluation/score_rated.html"
    remembered = ("judge", "against", "without_reference")

    judge = forms.ChoiceField(label=_("Judge"))
    against = forms.ChoiceField(label=_("The answers that were rated by"))
    without_reference = forms.BooleanField(label=_("Withhold the reference"), required=False)

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(project, **kwargs)
        self.offer("judge", working_judges(project))
        self.offer("against", raters_of(project))


class FitForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    to = forms.ChoiceField(label=_("Learn from"))


@project_page()
def score_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    start, estimate = actions.score_rated, actions.preview_scoring
    return stage_page(request, actor, project, ScoreForm, start, estimate, dict)


@project_page()
def fit_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form, teachers = FitForm(**posted(request)), teachers_of(project)
    offer(form, "to", zip(teachers, teachers, strict=True))
    if form.is_valid():
        with refusals_on(form):
            actions.fit_judge(actor, project, **form.cleaned_data)
            return redirect("fit_judge", project.slug)
    context = {"form": form, "teachers": teachers, "fitted": actions.fitted_judges(project)}
    return TemplateResponse(request, "evaluation/fit.html", context)


@project_page()
def training_data(request: HttpRequest, actor: Actor, project: Project) -> HttpResponseBase:
    return download_training_data(actor, project, request.GET.getlist("rater"))
