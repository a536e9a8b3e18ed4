from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import cleaned, go_back, paginate, project_page
from curation.classify import labelling
from curation.classify.forms import LabelForm, label_value
from curation.classify.job import MIN_TESTED
from curation.classify.stage import last_result
from curation.queries.actions import find_queries

_KEYS = "123456789"


@project_page()
def labelling_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, labelling.least_sure(project), 1)
    form = LabelForm(project)
    context: dict[str, Any] = {
        "page": page,
        "query": page[0] if page else None,
        "form": form,
        "choices": [
            (key, label_value(name), form.shown.category(name))
            for key, name in zip(_KEYS, form.names, strict=False)
        ],
        "result": last_result(project),
        "needed": MIN_TESTED,
        "every": labelling.LEARN_EVERY,
    }
    guess = page[0].current if page else None
    if guess and guess.category in form.names:
        value = label_value(guess.category, guess.subcategory)
        context["guess"] = value if value in dict(form.choices) else label_value(guess.category)
    return TemplateResponse(request, "curation/labelling.html", context)


@require_POST
@project_page()
def label(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_queries(project, [id])
    labelling.label_queries(actor, project, query, **cleaned(LabelForm(project, data=request.POST)))
    labelling.learn_when_due(actor, project)
    return go_back(request)
