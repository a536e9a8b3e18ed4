from typing import Any

from django import forms
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import CountField
from benchwright.ui.pages import posted, project_page, refusals_on
from curation.difficulty import actions
from curation.funnel import funnel_of
from curation.models import Basis
from curation.queries.categories import tally_categories


class PanelForm(forms.Form):
    models = forms.MultipleChoiceField(label=_("Panel"), widget=forms.CheckboxSelectMultiple)
    judge = forms.ChoiceField(label=_("Judge"))
    keep = forms.FloatField(
        label=_("Share to keep"),
        initial=actions.DEFAULT_KEEP,
        min_value=0,
        max_value=1,
        help_text=_("Of each category, from 0 to 1."),
    )
    sample = CountField(label=_("Try on a sample of"), help_text=_("All if left empty."))

    def __init__(self, project: Project, **kwargs: Any) -> None:
        last = project.difficulty_runs.first()
        initial = {"models": last.panel, "judge": last.judge, "keep": last.keep} if last else {}
        super().__init__(initial=initial, **kwargs)
        options = {"models": actions.available_models, "judge": actions.available_judges}
        for name, available in options.items():
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [(choice, choice) for choice in available(project)]


@project_page()
def difficulty_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = PanelForm(project, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.difficulty(actor, project, **form.cleaned_data)
            return redirect("difficulty", project.slug)
    scored = project.queries.exclude(difficulty_basis="").order_by()
    counts = dict(scored.values_list("difficulty_basis").annotate(Count("pk")))
    context = {
        "form": form,
        "run": project.difficulty_runs.first(),
        "bases": [(basis, counts[basis]) for basis in Basis if basis in counts],
        "tallies": [tally for tally in tally_categories(project) if tally.kept or tally.easy],
        "funnel": funnel_of(project),
    }
    return TemplateResponse(request, "curation/difficulty.html", context)
