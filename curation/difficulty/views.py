from functools import partial
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import cleaned, project_page
from curation.asking.views import stage_page
from curation.difficulty import actions
from curation.difficulty.forms import PanelForm, ShareForm
from curation.difficulty.histograms import histograms_of
from curation.difficulty.job import count_suspects
from curation.funnel import funnel_of
from curation.models import Basis


@project_page()
def difficulty_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    start, estimate = actions.difficulty, actions.preview_difficulty
    return stage_page(request, actor, project, PanelForm, start, estimate, partial(_found, project))


@project_page()
def share_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    """A GET previews the share, and a POST applies it."""
    if request.method == "POST":
        actions.keep_share(actor, project, **cleaned(ShareForm(request.POST, prefix="share")))
        return redirect("difficulty", project.slug)
    asked = ShareForm(request.GET, prefix="share")
    context = _share(project, **(asked.cleaned_data if asked.is_valid() else {}))
    return TemplateResponse(request, "curation/share.html", context)


def _found(project: Project) -> dict[str, Any]:
    scored = project.queries.exclude(difficulty_basis="").order_by()
    counts = dict(scored.values_list("difficulty_basis").annotate(Count("pk")))
    return {
        "bases": [(basis, counts[basis]) for basis in Basis if basis in counts],
        "funnel": funnel_of(project),
        "suspects": count_suspects(project),
        **_share(project),
    }


def _share(project: Project, **asked: Any) -> dict[str, Any]:
    run = project.difficulty_runs.first()
    if run is None:
        return {}
    share: dict[str, Any] = {"keep": run.keep, "by": run.by} | asked
    histograms = histograms_of(project, share["keep"], share["by"])
    return {
        "run": run,
        "share": share,
        "applied": (share["keep"], share["by"]) == (run.keep, run.by),
        "share_form": ShareForm(initial=share, prefix="share"),
        "histograms": histograms,
        "kept": sum(each.kept for each in histograms),
        "scored": sum(each.kept + each.dropped for each in histograms),
    }
