from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from annotation.models import Snapshot, Task, TaskState
from benchwright.access import Actor, require
from benchwright.models import Project, Role
from benchwright.ui.pages import project_page


@project_page(Role.ANNOTATOR)
def snapshot_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=id, query__project=project)
    held = Task.with_controls.filter(holder=actor.user, state=TaskState.OPEN)
    if not held.filter(query=snapshot.query_id).exists():
        require(actor, project, Role.CURATOR)
    return TemplateResponse(request, "annotation/snapshot.html", {"snapshot": snapshot})
