from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from annotation.comments.actions import add_comment
from annotation.tasks.desk import Desk
from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.models import Project, Role
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import cleaned, go_back, project_page
from curation.queries.actions import find_query


class CommentForm(forms.Form):
    text = TextArea(required=False)


@require_POST
@project_page()
def on_query(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    add_comment(actor, find_query(project, id), **cleaned(CommentForm(request.POST)))
    return go_back(request)


@require_POST
@project_page(Role.ANNOTATOR)
def on_task(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    """The editor sends this without leaving the page, and is given the thread back."""
    task, in_place = get_object_or_404(project.tasks, pk=id), "X-In-Place" in request.headers
    try:
        add_comment(actor, task.query, task=task, **cleaned(CommentForm(request.POST)))
    except Refused as refusal:
        if in_place:
            return HttpResponse(str(refusal), "text/plain; charset=utf-8", refusal.status)
        raise
    if not in_place:
        return go_back(request)
    return TemplateResponse(request, "annotation/thread.html", {"thread": Desk(actor, task).thread})
