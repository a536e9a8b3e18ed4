from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.judging import builtin
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice
from benchwright.stages.base import Page
from benchwright.stages.options import Choice, Integer, Name, Names, Number, Switch
from benchwright.ui.navigation import Section, Tab
from benchwright.ui.pages import paginate
from curation.inference.judges.checker import runs_code
from curation.inference.judges.choosing import available_judges, require_judge, working_judges
from curation.inference.prompts import prompts_of
from curation.inference.stage import InferenceOptions, InferenceStage, require_budget
from curation.models import Revision
from evaluation.runs.actions import active_versions, require_not_withdrawn, require_split, runs_of
from evaluation.runs.estimating import EvaluationEstimate, estimate_evaluation
from evaluation.runs.evaluated import (
    callable_models,
    evaluable_models,
    find_models,
    require_evaluable,
)
from evaluation.runs.examples import Examples
from evaluation.runs.freshness import choose_generations
from evaluation.runs.grading import Grading
from evaluation.runs.job import KIND
from exports.formats.item import SPLITS, TEST
from exports.models import Release
from exports.releases.lineage import find_release

MOST_SAMPLES = 200
MOST_SHOTS = 25


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(InferenceOptions):
    models: Annotated[
        Sequence[str],
        Names(
            _("Models"),
            help="added, recorded or submitted",
            metavar="A,B",
            offered=evaluable_models,
            remembered=True,
        ),
    ]
    version: Annotated[
        str, Name(_("Version"), metavar="VERSION", positional=True, offered=active_versions)
    ]
    judge: Annotated[
        str, Name(_("Judge"), metavar="J", offered=available_judges, remembered=True)
    ] = builtin.NAME
    split: Annotated[
        str,
        Choice(
            _("Split"),
            choices=[(name, Notice(name)) for name in SPLITS],
            remembered=True,
            rare=True,
        ),
    ] = TEST
    temperature: Annotated[
        float | None,
        Number(
            _("Temperature"),
            hint=_(
                "If left empty, the model's own, or AlignBench's with its taxonomy. "
                "What a machine checks gets 0."
            ),
            help="for every question; else the model's own, or AlignBench's with its taxonomy",
            metavar="T",
            minimum=0,
            maximum=2,
            remembered=True,
            rare=True,
        ),
    ] = None
    samples: Annotated[
        int,
        Integer(
            _("Samples of each item of code"),
            hint=_("For pass@k. If left empty, one."),
            help="of each item of code, for pass@k",
            minimum=1,
            rare=True,
        ),
    ] = 1
    shots: Annotated[
        int,
        Integer(
            _("Examples before a multiple-choice question"),
            hint=_("They come from the dev split. If left empty, none."),
            help="examples from the dev split, before a multiple-choice question",
            minimum=0,
            rare=True,
        ),
    ] = 0
    fresh: Annotated[
        bool,
        Switch(
            _("Ask for fresh answers (billed again)"),
            hint=_("For a model that has changed behind its name. Earlier runs are kept."),
            help="ask the models again, and reuse no earlier answer",
            rare=True,
        ),
    ] = False


class EvaluateStage(InferenceStage[EvaluateOptions]):
    job = KIND
    help = "Have models answer a release, and a judge score them."
    options_class = EvaluateOptions
    api_path = "evaluate/"
    page = Page("runs/", "evaluate", "evaluation/evaluate.html")
    tab = Tab(20, Section.EVALUATE, _("Runs"), "evaluate")
    field_order = [
        "models",
        "version",
        "judge",
        "split",
        "temperature",
        "sample",
        "budget",
        "retry",
    ]

    def check(self, project: Project, options: EvaluateOptions) -> None:
        release = find_release(project, options.version)
        require_not_withdrawn(release)
        require_split(release, options.split)
        require_evaluable(project, options.models)
        require_judge(options.judge, available_judges(project))
        if options.temperature is not None and not 0 <= options.temperature <= 2:
            raise Refused(gettext("A temperature is from 0 to 2."))
        _require_samples(release, options.samples, options.temperature)
        _require_shots(release, options.shots)
        if options.fresh:
            _require_fresh(project, options.models, options.judge)
        called = LanguageModel.objects.filter(name__in=[*options.models, options.judge])
        require_budget(options.budget, called)

    def preview(self, project: Project, options: EvaluateOptions) -> EvaluationEstimate:
        job_options = self.job_options(project, options)
        release = find_release(project, options.version)
        generations = {}
        if options.fresh:
            generations = choose_generations(project, callable_models(project, options.models))
        evaluated_models = find_models(release, job_options, generations)
        grading = Grading(release, evaluated_models, prompts_of(project), job_options)
        return estimate_evaluation(grading, options.retry)

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        initial = super().initial(request, project)
        last = self.last_job(request, project)
        if "version" in request.GET:
            initial["version"] = request.GET["version"]
        elif last and not project.releases.filter(created_at__gt=last.created_at).exists():
            # A release that was cut since is more likely to be meant, and is offered first.
            initial["version"] = last.options["version"]
        return initial

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        return {"page": paginate(request, runs_of(project))}


def _require_fresh(project: Project, models: Sequence[str], judge: str) -> None:
    if not callable_models(project, models):
        raise Refused(
            gettext("These models were recorded or submitted, and cannot be asked again.")
        )
    if judge not in working_judges(project):
        message = gettext(
            "The ratings of “%(name)s” were recorded, so it cannot judge fresh answers."
        )
        raise Refused(message % {"name": judge})


def _require_samples(release: Release, samples: int, temperature: float | None) -> None:
    if not 1 <= samples <= MOST_SAMPLES:
        raise Refused(
            gettext("The number of samples is from 1 to %(most)d.") % {"most": MOST_SAMPLES}
        )
    if samples > 1 and temperature == 0:
        raise Refused(gettext("At a temperature of 0, all samples would be the same."))
    revisions = Revision.objects.filter(pk__in=release.items.values("revision"))
    if samples > 1 and not runs_code(revisions):
        raise Refused(
            gettext("Only items of code take several samples, and this version has none.")
        )


def _require_shots(release: Release, shots: int) -> None:
    if not 0 <= shots <= MOST_SHOTS:
        raise Refused(
            gettext("The number of examples is from 0 to %(most)d.") % {"most": MOST_SHOTS}
        )
    count = len(Examples.of(release, shots).items)
    if shots > count:
        message = gettext(
            "Examples are the multiple-choice items of the dev split, which has %(count)d."
        )
        raise Refused(message % {"count": count})
