from collections.abc import Callable
from typing import Any

from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Job, Project
from benchwright.text import storable
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.asking.forms import AskingForm
from curation.asking.spending import Spend, spent_on
from curation.models import Answer

_STAGES = {"screen": "screen", "draft": "draft", "claims": "checks"}


def stage_page(
    request: HttpRequest,
    actor: Actor,
    project: Project,
    kind: type[AskingForm],
    start: Callable[..., Job],
    estimate: Callable[..., dict[str, Any]],
    context: Callable[[], dict[str, Any]],
) -> HttpResponse:
    """A form that starts the stage or estimates it, above what the stage has found."""
    form, shown = kind(project, retry=request.GET.get("retry"), **posted(request)), {}
    if form.is_valid():
        with refusals_on(form):
            if "dry_run" not in request.POST:
                start(actor, project, **form.cleaned_data)
                return redirect(kind.page or kind.stage, project.slug)
            result = estimate(actor, project, **form.cleaned_data)
            shown = {"estimate": result, "spends": [Spend(**row) for row in result["spending"]]}
    template = kind.template or f"curation/{kind.stage}.html"
    return TemplateResponse(request, template, {"form": form, **shown, **context()})


@project_page()
def replies_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    failures, names = project.answers.incomplete(), ("model", "purpose", "status")
    counts = failures.order_by(*names).values(*names).annotate(count=Count("pk"), last=Max("job"))
    groups = [
        (
            Answer(**{name: row[name] for name in names}),
            row["count"],
            _STAGES.get(row["purpose"], "difficulty"),
            row["last"] or "",
        )
        for row in counts
    ]
    chosen = {name: storable(request.GET[name]) for name in names if request.GET.get(name)}
    context = {
        "spends": spent_on(project.answers.all()),
        "groups": groups,
        "page": paginate(request, failures.filter(**chosen).select_related("query__revision")),
    }
    return TemplateResponse(request, "curation/replies.html", context)
