"""`difficulty` scores the queries and keeps a share. `keep` chooses another from those scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from django import forms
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
    Switch,
    options_form,
    options_from,
)
from benchwright.ui import navigation
from benchwright.ui.pages import cleaned, project_page
from curation.difficulty.bases import bases_of
from curation.difficulty.estimating import DifficultyEstimate, estimate_difficulty
from curation.difficulty.histograms import Histogram, histograms_of
from curation.difficulty.job import KIND
from curation.difficulty.panel import available_models, require_models
from curation.difficulty.suspects import count_suspects
from curation.funnel import funnel_of
from curation.inference.judges.choosing import available_judges, require_judge
from curation.inference.stage import InferenceOptions, InferenceStage, require_budget
from curation.models import DifficultyRun, Rule, Stage

_LARGEST_SUGGESTED = 4


@dataclass(frozen=True, kw_only=True)
class PanelOptions(InferenceOptions):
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
            hint=_(
                "It scores their answers. Take a strong model; builtin is for trying the product."
            ),
            help="the builtin scorer, an added model or a recorded rater",
            metavar="J",
            offered=available_judges,
            remembered=True,
        ),
    ] = builtin.NAME
    draft_with: Annotated[
        str,
        Name(
            _("Draft missing references with"),
            hint=_("Your strongest model. The others are scored against its drafts."),
            help="an added or recorded model, which first drafts the references that queries lack",
            metavar="M",
            offered=available_models,
            blank=_("None"),
            remembered=True,
        ),
    ] = ""
    thrifty: Annotated[
        bool,
        Switch(
            _("Thrifty: ask dearer models only about what may still be kept"),
            help="ask one member after another, cheapest first, about what may still be kept",
            remembered=True,
            rare=True,
        ),
    ] = False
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


def file_names(project: Project) -> list[str]:
    return sorted(set(project.sources.filter(undone_at=None).values_list("name", flat=True)))


@dataclass(frozen=True, kw_only=True)
class DifficultyOptions(PanelOptions):
    source: Annotated[
        str,
        Name(
            _("Only the queries of"),
            help="score the queries of this imported file alone, and leave the others be",
            metavar="FILE_NAME",
            offered=file_names,
            blank=_("All files"),
            rare=True,
        ),
    ] = ""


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

    field_order = ["models", "draft_with", "judge"]

    def check(self, project: Project, options: PanelOptions) -> None:
        panel = options.models
        source = getattr(options, "source", "")
        if source and source not in file_names(project):
            message = gettext("No file “%(name)s” was imported; there are: %(known)s.")
            raise Refused(message % {"name": source, "known": ", ".join(file_names(project)[:20])})
        if options.thrifty and options.by == Rule.SEPARATING:
            raise Refused(gettext("Telling models apart takes all their answers, so no thrift."))
        if not panel or len(set(panel)) < len(panel):
            raise Refused(gettext("The panel needs at least one model, and each only once."))
        if options.quorum and options.quorum > len(panel):
            raise Refused(gettext("The quorum is larger than the panel."))
        _check_share(options.keep, options.by, options.quorum or len(panel))
        require_models(project, [*panel, *filter(None, [options.draft_with])])
        require_judge(options.judge, available_judges(project))
        called = LanguageModel.objects.filter(name__in=[*panel, options.judge, options.draft_with])
        require_budget(options.budget, called)

    def job_options(self, project: Project, options: PanelOptions) -> dict[str, Any]:
        given = options_from(DifficultyOptions, vars(options))
        stored = super().job_options(project, given)
        # Left out unless set, as in a job that an earlier version queued, so that it can be joined.
        unset = [name for name in ("draft_with", "thrifty", "source") if not stored[name]]
        return {name: value for name, value in stored.items() if name not in unset}

    def preview(self, project: Project, options: DifficultyOptions) -> DifficultyEstimate:
        return estimate_difficulty(project, self.job_options(project, options))

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        initial = super().initial(request, project)
        # `keep` may have changed these since.
        if run := project.difficulty_runs.first():
            initial.update(keep=run.keep, by=run.by)
        elif not initial:
            initial = suggested_panel(project)
        return initial

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        return {
            "bases": bases_of(project.queries.all()),
            "funnel": funnel_of(project),
            "suspects": count_suspects(project),
            **share_card(project),
        }


def suggested_panel(project: Project) -> dict[str, Any]:
    """For a first run: the dearest model drafts and judges, and the others answer."""
    remote = LanguageModel.objects.filter(local="")
    dearest = max(remote, key=lambda model: model.cost(1000, 1000) or 0, default=None)
    if dearest is None or not dearest.cost(1000, 1000):
        return {}
    others = [name for name in available_models(project) if name != dearest.name]
    if not 0 < len(others) <= _LARGEST_SUGGESTED:
        return {}
    return {"models": others, "judge": dearest.name, "draft_with": dearest.name}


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
        partly_asked = project.queries.contenders().exclude(difficulty_answers=None)
        if options.by == Rule.SEPARATING and partly_asked.exists():
            raise Refused(gettext("Telling models apart takes all their answers, so no thrift."))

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
