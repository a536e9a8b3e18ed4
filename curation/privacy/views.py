import json

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.text import storable
from benchwright.ui.forms import CountField, TextArea
from benchwright.ui.pages import go_back, paginate, posted, project_page, refusals_on
from curation.models import Finding, IntakeRules, Original
from curation.models.queries import LANGUAGE_NAMES
from curation.privacy import actions
from curation.privacy.rules import configure, parse_patterns
from curation.queries.actions import find_query


class RulesForm(forms.Form):
    redact = forms.BooleanField(label=_("Replace personal data with placeholders"), required=False)
    patterns = TextArea(
        label=_("Patterns of your own"),
        required=False,
        help_text=_("One a line, as NAME=regular expression. A match becomes [NAME]."),
    )
    allowed = TextArea(
        label=_("Values to leave alone"),
        required=False,
        help_text=_("One a line, such as your own support address."),
    )
    min_length = CountField(label=_("Fewest characters"))
    max_length = CountField(label=_("Most characters"))
    languages = forms.MultipleChoiceField(
        label=_("Languages to keep"),
        choices=[choice for choice in LANGUAGE_NAMES.items() if choice[0] != "und"],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("All if left empty."),
    )


@project_page()
def privacy(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    findings = (
        Finding.objects.filter(project=project)
        .of_intake()
        .open()
        .filter(query__dropped="")
        .select_related("query__revision")
    )
    context = {
        "rules": IntakeRules.of(project),
        "page": paginate(request, findings),
        "redacted": project.queries.exclude(redacted=[]).count(),
        "originals": Original.objects.filter(query__project=project).count(),
    }
    return TemplateResponse(request, "curation/privacy.html", context)


@project_page()
def rules_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    rules = IntakeRules.of(project)
    initial = {
        **forms.model_to_dict(rules),
        "patterns": "\n".join(f"{name}={pattern}" for name, pattern in rules.patterns.items()),
        "allowed": "\n".join(rules.allowed),
    }
    form = RulesForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            fields = form.cleaned_data
            lists = {
                "patterns": parse_patterns(_lines(fields["patterns"])),
                "allowed": _lines(fields["allowed"]),
            }
            configure(actor, project, **(fields | lists))
            messages.success(request, _("Saved."))
            return redirect("rules", project.slug)
    return TemplateResponse(request, "curation/rules.html", {"form": form})


# A POST, so that no browser looks on a curator's behalf by fetching ahead.
@never_cache
@require_POST
@project_page()
def original(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    fields = [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2))
        for name, value in actions.view_original(actor, query).items()
    ]
    return TemplateResponse(request, "curation/original.html", {"query": query, "fields": fields})


@require_POST
@project_page()
def dismiss(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.dismiss_finding(
        actor, get_object_or_404(project.findings, pk=id), storable(request.POST.get("reason", ""))
    )
    return go_back(request)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
