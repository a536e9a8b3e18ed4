"""The page of a project's policy."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from annotation.checks.catalogue import ASKED_BY_POLICY, CHECKS
from annotation.models import Policy
from annotation.team.forms import (
    AreasField,
    offer_areas,
)
from annotation.team.policy import (
    FOR_ADMINISTRATORS,
    MAX_ENTRY_CONTROLS,
    MAX_VERIFIERS,
    lacks_controls,
    set_policy,
    wants_more_verifiers,
)
from annotation.team.views import offer_reverifying
from benchwright.access import Actor
from benchwright.models import LanguageModel, Project
from benchwright.ui.forms import TextArea, offer
from benchwright.ui.pages import posted, project_page, refusals_on


def _share_field(label: Any, help_text: Any) -> forms.FloatField:
    return forms.FloatField(
        label=label, help_text=help_text, min_value=0, max_value=1, required=False
    )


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
    second_verifier = _share_field(
        _("The most doubtful share, which gets a second verifier"),
        _("Such as 0.1. That verifier answers before they see the reference."),
    )
    controls = _share_field(
        _("The share of verify tasks that are controls"),
        _("Such as 0.1. The guidelines then say that there are some."),
    )
    entry_controls = forms.IntegerField(
        label=_("Controls that a newcomer must first get right in a row"),
        min_value=0,
        max_value=MAX_ENTRY_CONTROLS,
        required=False,
        help_text=_("They are shown the right answer after each."),
    )
    model = forms.ChoiceField(
        label=_("A model that reads each claim too"),
        required=False,
        help_text=_(
            "It is called after each submission, by an audit, and when a writer tries criteria."
        ),
    )
    answer_first = forms.BooleanField(
        label=_("Verifiers answer on their own before they see the reference"), required=False
    )
    shown_metadata = TextArea(
        label=_("Metadata that a task shows"),
        rows=2,
        required=False,
        help_text=_("The log's own keys, such as timestamp or feedback, one to a line."),
    )
    needs_evidence = AreasField(label=_("Evidence is required in"))
    needs_criteria = AreasField(label=_("Criteria are required in"))
    blocking = forms.MultipleChoiceField(
        label=_("Checks that block"),
        choices=[
            (name, check.label) for name, check in CHECKS.items() if name not in ASKED_BY_POLICY
        ],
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
        initial = forms.model_to_dict(policy)
        for name in ("private_hosts", "shown_metadata"):
            initial[name] = "\n".join(initial[name])
        super().__init__(initial=initial, **kwargs)
        offer_areas(self, "needs_evidence", policy.project)
        offer_areas(self, "needs_criteria", policy.project)
        names = LanguageModel.objects.values_list("name", flat=True)
        offer(self, "model", [("", _("None")), *((name, name) for name in names)])
        for name in FOR_ADMINISTRATORS:
            self.fields[name].disabled = not actor.is_admin

    def clean(self) -> dict[str, Any]:
        """An empty number is 0."""
        return {name: 0 if value is None else value for name, value in self.cleaned_data.items()}

    def clean_shown_metadata(self) -> list[str]:
        lines = self.cleaned_data["shown_metadata"].split("\n")
        return [line.strip() for line in lines if line.strip()]

    def clean_private_hosts(self) -> list[str]:
        return str(self.cleaned_data["private_hosts"]).split()


@project_page()
def policy_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    before = Policy.of(project)
    form = PolicyForm(actor, before, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            policy = set_policy(actor, project, **form.cleaned_data)
            messages.success(request, _("Saved."))
            if lacks_controls(policy):
                messages.warning(request, _("No control is in use yet. Add some under Team."))
            offered = wants_more_verifiers(before, policy) and offer_reverifying(
                actor, project, None
            )
            return offered or redirect("policy", project.slug)
    return TemplateResponse(request, "annotation/policy.html", {"form": form})
