from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from annotation.audit import actions
from annotation.audit.job import count_by_check, open_findings
from annotation.checks.catalogue import CHECKS
from annotation.models import Policy, Snapshot, TaskState
from benchwright.access import Actor, require
from benchwright.models import LanguageModel, Project, Role
from benchwright.ui.pages import paginate, project_page
from curation.asking.forms import AskingForm
from curation.asking.views import stage_page
from curation.models.findings import LABELS, SUSPECT_REFERENCE


class AuditForm(AskingForm):
    stage = "audit"
    page, template = "checks", "annotation/checks.html"
    remembered = ("model",)

    model = forms.ChoiceField(label=_("A model that reads each claim too"), required=False)
    fetch = forms.BooleanField(label=_("Fetch the evidence's pages"), required=False, initial=True)

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(project, **kwargs)
        policy = Policy.of(project)
        self.offer("model", list(LanguageModel.objects.values_list("name", flat=True)))
        self.fields["model"].initial = policy.model
        if not policy.fetch:
            del self.fields["fetch"]


@project_page()
def checks_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    def found() -> dict[str, Any]:
        findings, counts = open_findings(project), count_by_check(project)
        names = [name for name in (*CHECKS, SUSPECT_REFERENCE) if name in counts]
        chosen = request.GET.get("check")
        chosen = chosen if chosen in names else next(iter(names), "")
        findings = findings.filter(name=chosen).order_by("query", "pk")
        return {
            "checks": [(name, LABELS[name], counts[name]) for name in names],
            "chosen": chosen,
            "advice": CHECKS[chosen].advice if chosen in CHECKS else "",
            "page": paginate(request, findings.select_related("revision", "answer", "overlap")),
        }

    start, estimate = actions.audit_references, actions.preview_audit
    return stage_page(request, actor, project, AuditForm, start, estimate, found)


@project_page(Role.ANNOTATOR)
def snapshot_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=id, query__project=project)
    if not snapshot.query.tasks.filter(holder=actor.user, state=TaskState.OPEN).exists():
        require(actor, project, Role.CURATOR)
    return TemplateResponse(request, "annotation/snapshot.html", {"snapshot": snapshot})
