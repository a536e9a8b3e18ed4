"""`difficulty` scores the queries and keeps a share. `keep` chooses another from those scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from django import forms
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.command import share
from benchwright.errors import Refused
from benchwright.judging import builtin
from benchwright.models import LanguageModel, Project
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.options import (
    Choice,
    Count,
    Name,
    Names,
    Number,
    options_form,
    options_from,
)
from benchwright.ui import navigation
from benchwright.ui.pages import cleaned, project_page
from curation.difficulty.histograms import Histogram, histograms_of
from curation.difficulty.job import KIND, count_suspects
from curation.difficulty.panel import available_models, require_models
from curation.difficulty.scoring import estimate_difficulty
from curation.funnel import funnel_of
from curation.inference.judges.choosing import available_judges, require_judge
from curation.inference.spending import Estimate
from curation.inference.stage import InferenceOptions, InferenceStage, require_budget
from curation.models import Basis, DifficultyRun, Rule, Stage
from curation.queries.filters import SCORED_AGAINST_DRAFT


@dataclass(frozen=True, kw_only=True)
class DifficultyOptions(InferenceOptions):
    models: Annotated[
        Sequence[str],
        Names(
            _("Models that answer"),
            hint=_("A question is hard if they do badly on it. Two or three are enough."),
            help="added or recorded models",
            metavar="A,B,C",
            offered=available_models,
            remembered=True,
        ),
    ]
    judge: Annotated[
        str,
        Name(
            _("Judge"),
            hint=_("It scores their answers. A strong model is the best judge."),
            help="the builtin scorer, an added model or a recorded rater",
            metavar="J",
            offered=available_judges,
            remembered=True,
        ),
    ] = builtin.NAME
    by: Annotated[
        str, Choice(_("Questions to keep"), choices=Rule.choices, remembered=True, rare=True)
    ] = Rule.HARDEST.value
    keep: Annotated[
        float,
        Number(
            _("Share to keep"),
            hint=_("Of each category, from 0 to 1."),
            help="of each category",
            metavar="SHARE",
            minimum=0,
            maximum=1,
            parse=share,
            remembered=True,
            rare=True,
        ),
    ] = 0.5
    quorum: Annotated[
        int | None,
        Count(
            _("Models that must have a score"),
            hint=_("All of the panel if left empty."),
            help="how many members' scores a query needs; all by default",
            remembered=True,
            rare=True,
        ),
    ] = None


class DifficultyStage(InferenceStage[DifficultyOptions]):
    job = KIND
    help = "Have a panel of models answer, and keep the hardest queries."
    options_class = DifficultyOptions
    api_path = "difficulty/"
    page = Page("difficulty/", "difficulty", "curation/difficulty.html")
    tab = navigation.Tab(
        10,
        navigation.Section.HARD_QUESTIONS,
        _("Difficulty"),
        "difficulty",
        navigation.Count(
            _("Not scored yet"),
            lambda project, _actor: project.tallies.kept().filter(stage=Stage.INGESTED).total(),
        ),
    )

    def check(self, project: Project, options: DifficultyOptions) -> None:
        panel = options.models
        if not panel or len(set(panel)) < len(panel):
            raise Refused(gettext("The panel needs at least one model, and each only once."))
        if options.quorum and options.quorum > len(panel):
            raise Refused(gettext("The quorum is larger than the panel."))
        _check_share(options.keep, options.by, options.quorum or len(panel))
        require_models(project, panel)
        require_judge(options.judge, available_judges(project))
        called = LanguageModel.objects.filter(name__in=[*panel, options.judge])
        require_budget(options.budget, called)

    def preview(self, project: Project, options: DifficultyOptions) -> Estimate:
        return estimate_difficulty(project, self.job_options(project, options))

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        initial = super().initial(request, project)
        # `keep` may have changed these since.
        if run := project.difficulty_runs.first():
            initial.update(keep=run.keep, by=run.by)
        return initial

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        scored = project.queries.exclude(difficulty_basis="").order_by()
        counts = dict(scored.values_list("difficulty_basis").annotate(models.Count("pk")))
        against_draft = 0
        if Basis.REFERENCE in counts:
            against_draft = scored.filter(SCORED_AGAINST_DRAFT).count()
            counts[Basis.REFERENCE] -= against_draft
        return {
            "bases": [(basis, counts[basis]) for basis in Basis if counts.get(basis)],
            "scored_against_draft": against_draft,
            "funnel": funnel_of(project),
            "suspects": count_suspects(project),
            **share_card(project),
        }


@dataclass(frozen=True, kw_only=True)
class ShareOptions:
    keep: Annotated[
        float,
        Number(
            _("Share to keep"),
            help="of each category",
            metavar="SHARE",
            positional=True,
            minimum=0.01,
            maximum=1,
            parse=share,
        ),
    ]
    by: Annotated[
        str | None,
        Choice(_("Questions to keep"), help="as the last time by default", choices=Rule.choices),
    ] = None


class BinCounts(TypedDict):
    low: float
    high: float
    kept: int
    dropped: int


class CategoryShare(TypedDict):
    category: str
    kept: int
    dropped: int
    mean: float
    bins: list[BinCounts]


class SharePreview(TypedDict):
    keep: float
    by: str
    kept: int
    dropped: int
    categories: list[CategoryShare]


class KeepStage(BaseStage[ShareOptions]):
    job = KIND
    help = "Keep another share of the queries that difficulty has scored. No model is called."
    options_class = ShareOptions
    api_path = "difficulty/keep/"
    dry_run_help = "show what would be kept"

    def check(self, project: Project, options: ShareOptions) -> None:
        run = _last_run(project)
        _check_share(options.keep, options.by or run.by, len(run.panel))

    def job_options(self, project: Project, options: ShareOptions) -> dict[str, Any]:
        by = options.by or _last_run(project).by
        return {**super().job_options(project, options), "by": by}

    def preview(self, project: Project, options: ShareOptions) -> SharePreview:
        by = options.by or _last_run(project).by
        histograms = histograms_of(project, options.keep, by)
        return {
            "keep": options.keep,
            "by": by,
            "kept": sum(each.kept for each in histograms),
            "dropped": sum(each.dropped for each in histograms),
            "categories": [_category_share(each) for each in histograms],
        }


@project_page()
def share_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    """A GET previews the share, and a POST applies it."""
    if request.method == "POST":
        values = cleaned(share_form(project, data=request.POST))
        KeepStage().start(actor, project, options_from(ShareOptions, values))
        return redirect("difficulty", project.slug)
    form = share_form(project, data=request.GET)
    requested = options_from(ShareOptions, form.cleaned_data) if form.is_valid() else None
    return TemplateResponse(request, "curation/share.html", share_card(project, requested))


def share_card(project: Project, requested: ShareOptions | None = None) -> dict[str, Any]:
    """The context of share_card.html, for the requested share or else the last run's."""
    run = project.difficulty_runs.first()
    if run is None:
        return {}
    requested = requested or ShareOptions(keep=run.keep)
    by = requested.by or run.by
    histograms = histograms_of(project, requested.keep, by)
    shown = {"keep": requested.keep, "by": by}
    return {
        "run": run,
        "share": shown,
        "applied": requested.keep == run.keep and by == run.by,
        "share_form": share_form(project, initial=shown),
        "histograms": histograms,
        "kept": sum(each.kept for each in histograms),
        "scored": sum(each.kept + each.dropped for each in histograms),
    }


def share_form(project: Project, **kwargs: Any) -> forms.Form:
    """A slider. It has a prefix, as it is on one page with the form of `difficulty`."""
    form = options_form(ShareOptions, project, prefix="share", **kwargs)
    slider = form.fields["keep"].widget
    form.fields["keep"].widget = forms.NumberInput(
        {**slider.attrs, "type": "range", "step": "0.01"}
    )
    return form


def _category_share(histogram: Histogram) -> CategoryShare:
    return {
        "category": histogram.category,
        "kept": histogram.kept,
        "dropped": histogram.dropped,
        "mean": histogram.mean,
        "bins": [
            {"low": each.low, "high": each.high, "kept": each.kept, "dropped": each.dropped}
            for each in histogram.bins
        ],
    }


def _last_run(project: Project) -> DifficultyRun:
    run = project.difficulty_runs.first()
    if run is None:
        raise Refused(gettext("Nothing is scored yet; run difficulty first."))
    return run


def _check_share(keep: float, by: str, scores: int) -> None:
    if not 0 < keep <= 1:
        raise Refused(gettext("The share to keep is above 0 and at most 1."))
    if by == Rule.SEPARATING and scores < 2:
        raise Refused(gettext("Telling models apart takes the scores of at least two."))
