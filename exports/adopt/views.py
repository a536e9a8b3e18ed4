from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.judging.kinds import KINDS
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
    "subcategory": _("Subcategory"),
    "evidences": _("Evidence"),
    **{field.name: _(field.label) for kind in KINDS.values() for field in kind.fields},
}


class AdoptForm(KindForm, EncodingForm, VersionForm, UploadForm):
    skip_bad = forms.BooleanField(
        label=_("Leave out the rows that cannot be used (--skip-bad)"), required=False
    )
    no_header = forms.BooleanField(
        label=_("The table has no header"),
        required=False,
        help_text=_("Its columns then go by number, from 1."),
    )

    def __init__(self, **kwargs: object) -> None:
        super().__init__(**kwargs)  # type: ignore[arg-type]
        for name, label in _FIELDS.items():
            self.fields[name] = forms.CharField(label=label, required=False)

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("uploads", "version", "kind", "encoding", "skip_bad")]

    def column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*_FIELDS, "no_header")]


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
