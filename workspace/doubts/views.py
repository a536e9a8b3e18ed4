from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.tasks.forms import ReasonForm
from benchwright.access import Actor
from benchwright.models import Project
from benchwright.text import storable
from benchwright.ui.pages import cleaned, go_back, paginate, project_page
from curation.doubt.doubts import clear_doubt
from curation.queries.actions import find_query
from workspace.doubts.queue import described, doubts_in

_PAGE_SIZE = 20


@project_page()
def doubts(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    version = storable(request.GET.get("version", ""))
    page = paginate(request, doubts_in(project, version), _PAGE_SIZE)
    context = {
        "page": page,
        "rows": described(list(page), version),
        "version": version,
        "versions": project.releases.filter(withdrawn_at=None).values_list("version", flat=True),
    }
    return TemplateResponse(request, "workspace/doubts.html", context)


@require_POST
@project_page()
def clear(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    clear_doubt(actor, find_query(project, id), **cleaned(ReasonForm(request.POST)))
    messages.success(request, _("It is out of the queue until its text changes."))
    return go_back(request)
