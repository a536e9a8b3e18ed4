"""A writer tries the criteria that they have typed: the page's grid, and the API's."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.audit.criteria import TrialReport, report_of, start_trial
from annotation.models import CriteriaTrial, Task, TaskKind
from annotation.tasks.api import TaskView
from annotation.tasks.forms import ItemForm
from benchwright.access import Actor
from benchwright.api.fields import VerbatimField
from benchwright.api.schema import schema_of
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from benchwright.ui.pages import cleaned, project_page
from curation.queries.serializers import CriterionSerializer


def try_criteria(actor: Actor, task: Task, reference: str, criteria: list[Any]) -> TrialReport:
    _require_writer(actor, task)
    return report_of(start_trial(actor, task.query, reference, criteria))


def last_trial(actor: Actor, task: Task) -> TrialReport:
    _require_writer(actor, task)
    trial = CriteriaTrial.objects.filter(query=task.query_id, user=actor.user).last()
    if trial is None:
        raise NotFound(_("You have not tried any criteria in this task."))
    return report_of(trial)


def _require_writer(actor: Actor, task: Task) -> None:
    if task.kind != TaskKind.WRITE or not task.is_held_by(actor.user):
        raise Conflict(_("You do not hold this task."))


@project_page(Role.ANNOTATOR)
def grid(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    task = get_object_or_404(Task.with_controls, project=project, pk=id)
    context: dict[str, Any] = {}
    try:
        if request.method == "POST":
            typed = cleaned(ItemForm(request.POST))
            context["trial"] = try_criteria(
                actor, task, typed["reference"], typed.get("criteria", [])
            )
        else:
            context["trial"] = last_trial(actor, task)
    except Refused as refusal:
        context["refusal"] = str(refusal)
    return TemplateResponse(request, "annotation/grid.html", context)


class TryCriteriaSerializer(serializers.Serializer[None]):
    reference = VerbatimField(default="")
    criteria = CriterionSerializer(many=True)


class TryCriteria(TaskView):
    @extend_schema(responses={200: schema_of(TrialReport)})
    def get(self, request: Request, id: int) -> Response:
        """Your last try. Once it is done, its `grid` says who meets what."""
        return Response(last_trial(self.actor, self.task))

    @extend_schema(request=TryCriteriaSerializer, responses={202: schema_of(TrialReport)})
    def post(self, request: Request, id: int) -> Response:
        """Have the policy's model try criteria on the reference and the stored answers."""
        task = self.task
        return Response(try_criteria(self.actor, task, **self.read(TryCriteriaSerializer)), 202)
