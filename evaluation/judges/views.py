from django.http import HttpRequest, HttpResponseBase

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import project_page
from evaluation.judges.training import download_training_data


@project_page()
def training_data(request: HttpRequest, actor: Actor, project: Project) -> HttpResponseBase:
    return download_training_data(actor, project, request.GET.getlist("rater"))
