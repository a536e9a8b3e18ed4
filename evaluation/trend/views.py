from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from benchwright.access import Actor, role_in
from benchwright.errors import NotFound
from benchwright.models import Project, Role
from benchwright.text import storable
from benchwright.ui.pages import project_page
from evaluation.leaderboard.tables import table_keys_of
from evaluation.trend.chart import chart_of
from evaluation.trend.report import trend_of
from exports.formats.item import TEST


@project_page(Role.VIEWER)
def trend_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    releases = project.releases.filter(withdrawn_at=None)
    context: dict[str, Any] = {
        "curator": role_in(actor, project) == Role.CURATOR,
        "judges": sorted({key.judge for each in releases for key in table_keys_of(each, (TEST,))}),
    }
    try:
        trend = trend_of(actor, project, storable(request.GET.get("judge", "")))
    except NotFound as why:
        context["why"] = str(why)
    else:
        cells = [{each["version"]: each for each in row["scores"]} for row in trend["models"]]
        context.update(
            trend=trend, chart=chart_of(trend), rows=list(zip(trend["models"], cells, strict=True))
        )
    return TemplateResponse(request, "evaluation/trend.html", context)
