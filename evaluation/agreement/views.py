from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.judging.raters import HUMAN
from benchwright.models import Project
from benchwright.ui.pages import cleaned, project_page
from evaluation.agreement.ratings import RatingIndex, raters_of, require_rater
from evaluation.agreement.scatter import scatter
from evaluation.agreement.study import AgreementStudy


class RatersForm(forms.Form):
    rater = forms.CharField(required=False)
    against = forms.CharField(required=False)
    without_reference = forms.BooleanField(required=False)


@project_page()
def agreement_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    given = cleaned(RatersForm(request.GET))
    raters = raters_of(project)
    against = given["against"] or HUMAN
    context: dict[str, Any] = {"raters": raters, "against": against}
    if given["against"] or HUMAN in raters:
        require_rater(against, raters)
        study = AgreementStudy(RatingIndex(project), against)
        context.update(study.survey())
        everyone = [*context["judges"], *context["people"]]
        context["on_criteria"] = [
            (row["rater"], row["criteria"]) for row in everyone if row["criteria"]
        ]
        judged = [row["rater"] for row in context["judges"] if row["answers"] or row["criteria"]]
        rater = given["rater"] or next(iter(judged), "")
        if rater:
            require_rater(rater, raters)
            context.update(_details(study, rater, given["without_reference"]))
    return TemplateResponse(request, "evaluation/agreement.html", context)


def _details(study: AgreementStudy, rater: str, without_reference: bool) -> dict[str, Any]:
    found = study.in_detail(rater, without_reference)
    points = study.points(rater, without_reference)
    return {
        "found": found,
        "by_criterion": [(row["text"], row) for row in found["by_criterion"]],
        "by_model": scatter(
            (means["model"], means["against"], means["rater"]) for means in found["models"]
        ),
        "by_answer": scatter((("", point.other, point.one) for point in points), step=1),
    }
