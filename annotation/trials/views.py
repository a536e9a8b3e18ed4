from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from annotation.tasks.forms import ItemForm
from annotation.trials.actions import try_item
from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.models import Project, Role
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import cleaned, project_page


class TryForm(ItemForm):
    reply = TextArea(required=False)


@require_POST
@project_page(Role.ANNOTATOR)
def trial(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    context: dict[str, Any] = {}
    try:
        given = cleaned(TryForm(request.POST))
        typed = {name: given.get(name, "") for name in ("kind", "reference", "payload", "reply")}
        context["trials"] = try_item(actor, project, **typed)
    except Refused as refusal:
        context["refusal"] = str(refusal)
    return TemplateResponse(request, "annotation/trials.html", context)
