from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import posted, project_page, refusals_on
from curation.sources.forms import EncodingForm, KindForm, UploadForm
from exports.adopt.actions import adopt
from exports.sets.forms import VersionForm

_FIELDS = {
    "id": _("Id column"),
    "question": _("Question column"),
    "reference": _("Reference column"),
    "category": _("Category column"),
}


class AdoptForm(KindForm, EncodingForm, VersionForm, UploadForm):
    def __init__(self, **kwargs: object) -> None:
        super().__init__(**kwargs)  # type: ignore[arg-type]
        for name, label in _FIELDS.items():
            hint = _("Detected if left empty.")
            self.fields[name] = forms.CharField(label=label, required=False, help_text=hint)


@project_page()
def adopt_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = AdoptForm(**posted(request))
    if form.is_valid():
        given = dict(form.cleaned_data)
        columns = [f"{name}={column}" for name in _FIELDS if (column := given.pop(name))]
        with refusals_on(form):
            adopt(actor, project, map=columns, **given)
            return redirect("releases", project.slug)
    return TemplateResponse(request, "exports/adopt.html", {"form": form})
