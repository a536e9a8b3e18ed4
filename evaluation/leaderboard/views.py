import json
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor, role_in
from benchwright.errors import NotFound
from benchwright.judging.rubric import parse_rubric
from benchwright.models import Project, Role
from benchwright.ui.pages import View, actor_of, cleaned, go_back, paginate, project_page
from curation.queries.naming import CategoryNames
from curation.queries.traffic import traffic_of
from evaluation.leaderboard import downloads
from evaluation.leaderboard.accuracy import accuracy_tables
from evaluation.leaderboard.answers import find_results, replies_for
from evaluation.leaderboard.comparing import compare_models
from evaluation.leaderboard.display import category_label
from evaluation.leaderboard.health import SYMPTOMS, health
from evaluation.leaderboard.radar import MOST_SERIES, radar
from evaluation.leaderboard.ranking import ModelScores, build_leaderboard
from evaluation.leaderboard.slicing import TRAFFIC, keys_of
from evaluation.leaderboard.tables import (
    Table,
    TableKey,
    curators_runs,
    find_table,
    labelled,
    splits_for,
    table_keys_of,
)
from evaluation.models import Run
from evaluation.runs.actions import hide_run
from exports.formats.item import SPLITS, TEST
from exports.models import Erratum, Release
from exports.releases.lineage import find_release, last_release


class TableForm(forms.Form):
    judge = forms.CharField(required=False)
    split = forms.ChoiceField(choices=[(split, split) for split in SPLITS], required=False)
    board = forms.IntegerField(required=False, min_value=0)


class ViewForm(forms.Form):
    by = forms.CharField(required=False)
    weight = forms.ChoiceField(choices=[(TRAFFIC, TRAFFIC)], required=False)


def table_page(name: str, role: Role = Role.CURATOR) -> Callable[[Callable[..., Any]], View]:
    """Call the view with `(request, table, ...)`, and render the context that it returns."""

    def decorate(view: Callable[..., Any]) -> View:
        @project_page(role)
        @wraps(view)
        def page(
            request: HttpRequest, actor: Actor, project: Project, version: str, **kwargs: Any
        ) -> HttpResponse:
            release = find_release(project, version)
            choice = cleaned(TableForm(request.GET))
            keys = table_keys_of(release, splits_for(actor, project))
            context: dict[str, Any] = {
                "release": release,
                "versions": project.releases.values_list("version", flat=True),
                "table_keys": [(label, _address(key)) for key, label in labelled(keys)],
                "curator": role_in(actor, project) == Role.CURATOR,
                "may_submit": role_in(actor, project) != Role.VIEWER,
                "tab": name,
            }
            try:
                table = find_table(actor, release, **choice)
            except NotFound as why:
                context["why"] = str(why)
                return TemplateResponse(request, "evaluation/no_table.html", context)
            context.update(table_key=table.key, address=_address(table.key))
            context.update(view(request, table, **kwargs))
            return TemplateResponse(request, f"evaluation/{name}.html", context)

        return page

    return decorate


@project_page(Role.VIEWER)
def newest(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    release = _default_release(project)
    if release is None:
        return TemplateResponse(request, "evaluation/no_table.html", {})
    return redirect("leaderboard", project.slug, release.version)


def _default_release(project: Project) -> Release | None:
    """The newest that has a table. As with tables, submissions alone come last."""
    active = project.releases.filter(withdrawn_at=None)
    runs = Run.objects.filter(board__release__in=active, hidden=False)
    evaluated = active.filter(pk__in=curators_runs(runs).values("board__release")).first()
    if evaluated:
        return evaluated
    last = last_release(project)
    if last and any(not each.only_submissions for each in table_keys_of(last, (TEST,))):
        return last
    return active.filter(pk__in=runs.values("board__release")).first() or last


@table_page("leaderboard", Role.VIEWER)
def leaderboard_page(request: HttpRequest, table: Table) -> dict[str, Any]:
    for_curator = role_in(actor_of(request), table.release.project) == Role.CURATOR
    leaderboard = build_leaderboard(
        table, for_curator=for_curator, **cleaned(ViewForm(request.GET))
    )
    models = [each for each in leaderboard["models"] if each["overall"] is not None]
    ticked = request.GET.getlist("chart")
    drawn = ([each for each in models if each["model"] in ticked] or models[:3])[:MOST_SERIES]
    series = {each["model"]: list(each["categories"].values()) for each in drawn}
    names = CategoryNames(table.release.project)
    axes = [category_label(names.category(name)) for name in leaderboard["categories"]]
    return {
        "leaderboard": leaderboard,
        "has_failures": any(each["failed"] for each in leaderboard["models"]),
        "has_dates": any(each["oldest_answer_at"] for each in leaderboard["models"]),
        "dimensions": dimension_names(table.release, leaderboard["models"]),
        "accuracy_tables": accuracy_tables(leaderboard["models"]),
        "metadata_keys": keys_of(table),
        "has_traffic": traffic_of(table.release.project).exists(),
        "drawn": list(series),
        "radar": radar(axes, series),
    }


@project_page(Role.VIEWER)
def download(request: HttpRequest, actor: Actor, project: Project, version: str) -> HttpResponse:
    table = find_table(actor, find_release(project, version), **cleaned(TableForm(request.GET)))
    format = request.GET.get("type", "")
    leaderboard = build_leaderboard(table, **cleaned(ViewForm(request.GET)))
    return downloads.download(
        project, leaderboard, format if format in downloads.FORMATS else "csv"
    )


@table_page("compare")
def compare(request: HttpRequest, table: Table) -> dict[str, Any]:
    if len(table.models) < 2:
        return {}
    best = [each["model"] for each in build_leaderboard(table)["models"]]
    one = request.GET.get("one", best[0])
    other = request.GET.get("other", best[1])
    context = {"models": best, "one": one, "other": other}
    if one == other:
        return context
    found = compare_models(table, one, other)
    return {**context, "found": found, "page": paginate(request, found["questions"])}


@table_page("health")
def health_page(request: HttpRequest, table: Table) -> dict[str, Any]:
    found = health(table)
    asked = [symptom for symptom in SYMPTOMS if symptom == request.GET.get("show")]
    present = [symptom for symptom in SYMPTOMS if found[symptom]]
    shown = (asked or present or SYMPTOMS)[0]
    notes = {
        "inverted": _("Weak models pass it more often than strong ones. Check the reference."),
        "all_fail": _("Every model fails it. Check the reference."),
        "all_pass": _("Every model passes it. Check that it is worth asking."),
    }
    errata = Erratum.objects.filter(item__release=table.release)
    return {
        "found": found,
        "shown": shown,
        "note": notes[shown],
        "page": paginate(request, found[shown]),
        "reported": set(errata.values_list("item__number", flat=True)),
    }


@table_page("answers")
def answers(request: HttpRequest, table: Table) -> dict[str, Any]:
    model = request.GET.get("model")
    category = request.GET.get("category")
    page = paginate(request, find_results(table, model, category), 20)
    return {
        "models": table.models,
        "categories": table.layout.categories,
        "model": model,
        "category": category,
        "page": page,
        "replies": replies_for(table, list(page)),
    }


@table_page("item")
def item(request: HttpRequest, table: Table, number: int) -> dict[str, Any]:
    row = next((row for row in table.items if row.number == number), None)
    if row is None:
        raise Http404
    first = request.GET.getlist("model")
    keys = find_results(table, question_id=row.question_id)[::-1]
    keys.sort(key=lambda key: key.model not in first)
    return {"row": row, "replies": replies_for(table, keys), "errata": row.errata.all()}


@require_POST
@project_page()
def hide(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    hide_run(actor, project, id, hidden="restore" not in request.POST)
    return go_back(request)


def dimension_names(release: Release, models: Sequence[ModelScores]) -> dict[str, str]:
    """Of the dimensions that any of the models was scored on, in the reader's language."""
    rubric = parse_rubric(json.loads(release.header)["rubric"])
    used = {id for row in models for id in row["dimensions"]}
    language = "zh" if get_language() == "zh-hans" else "en"
    known = (
        each for dimensions in (rubric.default, *rubric.by_label.values()) for each in dimensions
    )
    return {each.id: each.names[language] for each in known if each.id in used}


def _address(key: TableKey) -> str:
    """The query string that chooses this table."""
    return urlencode({"judge": key.judge, "split": key.split, "board": key.facts["board"]})
