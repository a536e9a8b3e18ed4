"""The options, page and API route of the `audit` stage."""

from dataclasses import dataclass
from typing import Annotated, Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from annotation.audit.claims import ReadClaims
from annotation.audit.criteria import estimate_stored
from annotation.audit.job import KIND, count_by_check, flagged_queries, open_findings
from annotation.checks.catalogue import CHECKS
from annotation.checks.runner import in_scope
from annotation.models import Policy
from benchwright.access import Actor
from benchwright.model_settings.actions import find_model
from benchwright.models import Project
from benchwright.stages.base import Page
from benchwright.stages.options import Name, Switch
from benchwright.ui.navigation import Count, Section, Tab
from benchwright.ui.pages import paginate
from curation.inference.spending import Estimate, Spend, bill
from curation.inference.stage import InferenceOptions, InferenceStage, added_models, require_budget
from curation.models.findings import LABELS, SUSPECT_REFERENCE


@dataclass(frozen=True, kw_only=True)
class AuditOptions(InferenceOptions):
    model: Annotated[
        str | None,
        Name(
            _("A model that reads each claim too"),
            help="reads each claim too; the policy's by default, and none if it is empty",
            metavar="M",
            offered=added_models,
            blank=_("None"),
            remembered=True,
            rare=True,
        ),
    ] = None
    fast: Annotated[
        bool,
        Switch(
            _("Rules alone, which is much faster"),
            help="rules alone: neither the NLI model nor the policy's reads a claim",
            rare=True,
        ),
    ] = False
    fetch: Annotated[
        bool,
        Switch(
            _("Fetch the evidence's pages"),
            help="the evidence's pages are fetched if the policy allows it, unless this is off",
            rare=True,
        ),
    ] = True

    def model_name(self, project: Project) -> str:
        if self.model is not None:
            return self.model
        return "" if self.fast else Policy.of(project).model


class AuditStage(InferenceStage[AuditOptions]):
    job = KIND
    help = "Run the checks on every kept reference."
    api_help = "`findings/` lists what they find."
    options_class = AuditOptions
    api_path = "audit/"
    page = Page("checks/", "checks", "annotation/checks.html")
    tab = Tab(
        20,
        Section.REVIEW,
        _("Checks"),
        "checks",
        Count(_("References to look at"), lambda project, _actor: flagged_queries(project)),
    )
    field_order = ["model", "fast", "sample", "budget", "retry"]

    def check(self, project: Project, options: AuditOptions) -> None:
        name = options.model_name(project)
        require_budget(options.budget, [find_model(name)] if name else [])

    def job_options(self, project: Project, options: AuditOptions) -> dict[str, Any]:
        stored = {**super().job_options(project, options), "model": options.model_name(project)}
        if not options.fast:
            # As in a job that an earlier version queued, so that the same request joins it.
            del stored["fast"]
        return stored

    def preview(self, project: Project, options: AuditOptions) -> Estimate:
        job_options = self.job_options(project, options)
        sample = in_scope(project, job_options).sample(options.sample)
        if job_options["model"]:
            claims = ReadClaims(project, job_options).estimate()
            spends = [Spend(**row) for row in claims["spending"]]
            return {**claims, **bill(spends + estimate_stored(project, job_options, sample))}
        return {"queries": len(sample), **bill([]), "warnings": []}

    def form(self, request: HttpRequest, project: Project) -> forms.Form:
        form = super().form(request, project)
        policy = Policy.of(project)
        form.fields["model"].initial = policy.model
        if not policy.fetch:
            del form.fields["fetch"]
        return form

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        counts = count_by_check(project)
        names = [name for name in (*CHECKS, SUSPECT_REFERENCE) if name in counts]
        chosen = request.GET.get("check", "")
        if chosen not in names:
            chosen = next(iter(names), "")
        findings = open_findings(project).filter(name=chosen).order_by("query", "pk")
        return {
            "checks": [(name, LABELS[name], counts[name]) for name in names],
            "chosen": chosen,
            "advice": CHECKS[chosen].advice if chosen in CHECKS else "",
            "page": paginate(request, findings.select_related("revision", "answer", "overlap")),
        }
