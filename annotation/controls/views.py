from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.controls import actions
from annotation.controls.api import controls_of
from annotation.models import Control, Policy
from benchwright.access import Actor
from benchwright.diffing import changes
from benchwright.models import Project
from benchwright.ui.forms import CountField
from benchwright.ui.pages import cleaned, go_back, paginate, project_page, ticked_ids
from curation.queries.actions import find_query

_PROPOSED_AT_ONCE = 20


@project_page()
def controls(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if "propose" in request.POST:
        actions.propose_controls(actor, project, _PROPOSED_AT_ONCE)
        return redirect("controls", project.slug)
    if request.method == "POST":
        ids = ticked_ids(request, required=False)
        actions.decide_controls(actor, project, ids, approve="approve" in request.POST)
        return go_back(request)
    in_use = Control.objects.in_use().filter(project=project).order_by()
    counts = dict(in_use.values_list("flawed").annotate(Count("pk")))
    page = paginate(request, controls_of(project))
    context = {
        "policy": Policy.of(project),
        "flawed": counts.get(True, 0),
        "right": counts.get(False, 0),
        "page": page,
        "rows": [(each, changes(each.revision.reference, each.content.reference)) for each in page],
    }
    return TemplateResponse(request, "annotation/controls.html", context)


class MarkForm(forms.Form):
    flawed = forms.BooleanField(required=False)
    note = forms.CharField(required=False)
    revision = CountField()


@require_POST
@project_page()
def mark(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.mark_control(actor, find_query(project, id), **cleaned(MarkForm(request.POST)))
    messages.success(request, _("It is a control now."))
    return go_back(request)
