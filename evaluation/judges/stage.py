"""`judge score` tries a judge on rated answers, and `judge fit` makes a judge from them."""

from dataclasses import dataclass
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.errors import Conflict, Refused
from benchwright.judging.raters import HUMAN, is_reserved
from benchwright.models import LanguageModel, Project
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.options import Name, Switch, Text
from curation.inference.judges.choosing import require_judge, working_judges
from curation.inference.spending import Estimate
from curation.inference.stage import InferenceOptions, InferenceStage, require_budget
from evaluation.agreement.ratings import raters_of, require_rater
from evaluation.judges import fitting, scoring
from evaluation.judges.training import training_raters


@dataclass(frozen=True, kw_only=True)
class ScoreRatedOptions(InferenceOptions):
    judge: Annotated[
        str,
        Name(_("Judge"), metavar="JUDGE", positional=True, offered=working_judges, remembered=True),
    ]
    against: Annotated[
        str,
        Name(
            _("The answers that were rated by"), metavar="RATER", offered=raters_of, remembered=True
        ),
    ] = HUMAN
    without_reference: Annotated[bool, Switch(_("Withhold the reference"), remembered=True)] = False


class ScoreRatedStage(InferenceStage[ScoreRatedOptions]):
    job = scoring.KIND
    help = "Have a judge score the answers that another rater has."
    options_class = ScoreRatedOptions
    api_path = "judges/score/"
    page = Page("judges/score/", "score_rated", "evaluation/score_rated.html")

    def check(self, project: Project, options: ScoreRatedOptions) -> None:
        require_judge(options.judge, working_judges(project))
        require_rater(options.against, raters_of(project))
        require_budget(options.budget, LanguageModel.objects.filter(name=options.judge))

    def preview(self, project: Project, options: ScoreRatedOptions) -> Estimate:
        return scoring.JudgeTrial(project, self.job_options(project, options)).estimate()


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    name: Annotated[str, Text(_("Name"), metavar="NAME", positional=True)]
    to: Annotated[
        str,
        Name(
            _("Learn from"),
            help="the rater to learn from",
            metavar="RATER",
            offered=training_raters,
        ),
    ] = HUMAN


class FitStage(BaseStage[FitOptions]):
    job = fitting.KIND
    help = "Fit the builtin scorer to a rater, under a new name."
    options_class = FitOptions
    api_path = "judges/fit/"
    page = Page("judges/fit/", "fit_judge", "evaluation/fit.html")

    def check(self, project: Project, options: FitOptions) -> None:
        name = options.name.strip()
        if not name or len(name) > 200 or not name.isprintable():
            raise Refused(gettext("A judge's name is one line of at most 200 characters."))
        if is_reserved(name) or name in {*working_judges(project), *raters_of(project)}:
            message = gettext("There is a rater “%(name)s” already; choose a new name.")
            raise Conflict(message % {"name": name})
        if options.to in raters_of(project) and options.to not in training_raters(project):
            raise Refused(gettext("Fit it to people or to a model, not to the builtin scorer."))
        require_rater(options.to, training_raters(project))

    def job_options(self, project: Project, options: FitOptions) -> dict[str, Any]:
        return {**super().job_options(project, options), "name": options.name.strip()}

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        return {"raters": training_raters(project), "fitted": fitting.fitted_judges(project)}
