from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from annotation.models import TaskState
from annotation.routing import assigning
from annotation.routing.api import with_relations
from annotation.routing.filters import TaskFilter, count_waiting, tasks_of
from benchwright.access import Actor
from benchwright.accounts.actions import find_user
from benchwright.models import Project, Role
from benchwright.text import storable
from benchwright.ui.pages import go_back, paginate, project_page, ticked_ids


@project_page()
def tasks_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        return _change_tasks(request, actor, project)
    wanted = request.GET.copy()
    state = request.GET.get("state") or TaskState.OPEN
    wanted["state"] = state
    found = TaskFilter(wanted, tasks_of(actor, project), project=project)
    order = ("-priority", "pk") if state == TaskState.OPEN else ("-finished_at",)
    narrowed = any(value for name, value in wanted.items() if name not in ("page", "state"))
    count = count_waiting(project) if state == TaskState.OPEN and not narrowed else None
    context = {
        "form": found.form,
        "page": paginate(request, with_relations(found.qs.order_by(*order)), count=count),
        "is_open": state == TaskState.OPEN,
        "members": list(
            project.memberships.exclude(role=Role.VIEWER).values_list("user__username", flat=True)
        ),
    }
    return TemplateResponse(request, "annotation/tasks.html", context)


def _change_tasks(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    ids = ticked_ids(request, required=False)
    name = storable(request.POST.get("to", ""))
    if "first" in request.POST:
        count = assigning.put_first(actor, project, ids)
    else:
        count = assigning.assign_tasks(actor, project, ids, find_user(name) if name else None)
    messages.success(request, _("Tasks changed: %(count)d.") % {"count": count})
    return go_back(request)
