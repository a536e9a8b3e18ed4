from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import posted, project_page, refusals_on
from exports.models import Publishing
from exports.publishing.actions import MAX_APPROVERS, set_publishing
from exports.sets.checklist import LABELS


class PublishingForm(forms.Form):
    approvers = forms.IntegerField(
        label=_("Approvers of a set"), min_value=1, max_value=MAX_APPROVERS
    )
    required = forms.MultipleChoiceField(
        label=_("Must be clear or waived before approval"),
        choices=list(LABELS.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("The data card lists the others too, if they are open."),
    )
    description = TextArea(
        label=_("Description"),
        required=False,
        help_text=_("What it tests, and where its questions came from. Markdown works here."),
    )
    licence = forms.CharField(
        label=_("Licence"), required=False, widget=forms.TextInput({"placeholder": "CC-BY-4.0"})
    )
    creator = forms.CharField(label=_("Made by"), required=False)
    url = forms.CharField(label=_("URL"), required=False)
    name_people = forms.BooleanField(
        label=_("Name those who wrote, verified and approved it"), required=False
    )


@project_page()
def publishing_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = PublishingForm(initial=vars(Publishing.of(project)), **posted(request))
    if form.is_valid():
        with refusals_on(form):
            set_publishing(actor, project, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("publishing", project.slug)
    return TemplateResponse(request, "exports/publishing.html", {"form": form})
