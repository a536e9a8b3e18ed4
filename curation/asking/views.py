from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.text import storable
from benchwright.ui.pages import paginate, project_page
from curation.asking.spending import spent_on
from curation.models import Answer

_STAGES = {"screen": "screen", "draft": "draft", "claims": "checks"}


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
