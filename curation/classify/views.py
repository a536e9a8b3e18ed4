from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import project_page
from curation.classify.actions import classify
from curation.queries.categories import tally_categories


@project_page()
def classify_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        classify(actor, project)
        return redirect("classify", project.slug)
    tallies = tally_categories(project)
    context = {"tallies": tallies, "most": max((tally.kept for tally in tallies), default=0)}
    return TemplateResponse(request, "curation/classify.html", context)
