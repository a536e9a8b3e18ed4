from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import cleaned, go_back, paginate, project_page
from curation.dedup import actions
from curation.dedup.marking import mark_differences
from curation.funnel import funnel_of
from curation.models import Decision, Pair


class DecisionForm(forms.Form):
    decision = forms.TypedChoiceField(choices=Decision.choices, coerce=Decision)


@project_page()
def dedup_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        actions.dedup(actor, project)
        return redirect("dedup", project.slug)
    pending = Pair.objects.filter(project=project).pending()
    page = paginate(request, pending.select_related("query__revision", "match__revision"))
    context = {
        "page": page,
        "pairs": [
            (pair, *mark_differences(pair.match.current.question, pair.query.current.question))
            for pair in page
        ],
        "funnel": funnel_of(project),
        "new": project.queries.uncompared().count(),
    }
    return TemplateResponse(request, "curation/dedup.html", context)


@require_POST
@project_page()
def decide(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    pair = get_object_or_404(project.pairs, pk=id)
    actions.decide_pair(actor, pair, **cleaned(DecisionForm(request.POST)))
    return go_back(request)
