from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from annotation.checks.catalogue import CHECKS
from annotation.checks.evidence import EvidenceMissing
from annotation.models import Policy
from annotation.policy.actions import FOR_ADMINISTRATORS, MAX_VERIFIERS, set_policy
from annotation.team.forms import AreasField, offer_areas
from benchwright.access import Actor
from benchwright.models import LanguageModel, Project
from benchwright.ui.forms import TextArea, offer
from benchwright.ui.pages import posted, project_page, refusals_on


class PolicyForm(forms.Form):
    guidelines = TextArea(
        label=_("Guidelines"),
        rows=8,
        required=False,
        help_text=_("Shown beside every task. Markdown and TeX work here."),
    )
    verifiers = forms.IntegerField(
        label=_("Verifiers for each reference"), min_value=1, max_value=MAX_VERIFIERS
    )
    model = forms.ChoiceField(
        label=_("A model that reads each claim too"),
        required=False,
        help_text=_("It is called after each submission, and by an audit."),
    )
    answer_first = forms.BooleanField(
        label=_("Verifiers answer on their own before they see the reference"), required=False
    )
    needs_evidence = AreasField(label=_("Evidence is required in"))
    blocking = forms.MultipleChoiceField(
        label=_("Checks that block"),
        choices=[(name, c.label) for name, c in CHECKS.items() if name != EvidenceMissing.name],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("They must be mended, or dismissed with a reason. The others only warn."),
    )
    fetch = forms.BooleanField(
        label=_("Fetch the evidence's pages"),
        required=False,
        help_text=_("This server then calls any public host that evidence names."),
    )
    private_hosts = TextArea(
        label=_("Private hosts that may be fetched too"),
        rows=2,
        required=False,
        help_text=_("Names, addresses or networks, one to a line."),
    )

    def __init__(self, actor: Actor, policy: Policy, **kwargs: Any) -> None:
        initial = {**forms.model_to_dict(policy), "private_hosts": "\n".join(policy.private_hosts)}
        super().__init__(initial=initial, **kwargs)
        offer_areas(self, "needs_evidence", policy.project)
        names = LanguageModel.objects.values_list("name", flat=True)
        offer(self, "model", [("", _("None")), *((name, name) for name in names)])
        for name in FOR_ADMINISTRATORS:
            self.fields[name].disabled = not actor.is_admin

    def clean_private_hosts(self) -> list[str]:
        return str(self.cleaned_data["private_hosts"]).split()


@project_page()
def policy_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = PolicyForm(actor, Policy.of(project), **posted(request))
    if form.is_valid():
        with refusals_on(form):
            set_policy(actor, project, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("policy", project.slug)
    return TemplateResponse(request, "annotation/policy.html", {"form": form})
