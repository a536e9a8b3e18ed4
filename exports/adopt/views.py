from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.items.kinds import ITEM_KINDS
from benchwright.models import Project
from benchwright.stages.options import options_form, options_from
from benchwright.ui.pages import posted, project_page, refusals_on
from exports.adopt.stage import AdoptOptions, AdoptStage

_FIELDS = {
    "id": _("Id column"),
    "question": _("Question column"),
    "reference": _("Reference column"),
    "category": _("Category column"),
    "subcategory": _("Subcategory"),
    "criteria": _("Criteria"),
    "evidences": _("Evidence"),
    **{field.name: _(field.label) for kind in ITEM_KINDS.values() for field in kind.fields},
}


class AdoptForm(forms.Form):
    """The options of `adopt`, with a field for each column in place of `map`."""

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields.update(options_form(AdoptOptions, project).fields)
        del self.fields["column"], self.fields["map"]
        self.fields["no_header"].help_text = _("Its columns then go by number, from 1.")
        self.order_fields(AdoptStage.field_order)
        for name, label in _FIELDS.items():
            self.fields[name] = forms.CharField(label=label, required=False)

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in (*_FIELDS, "no_header")]

    def column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*_FIELDS, "no_header")]

    def options(self) -> AdoptOptions:
        values = self.cleaned_data
        columns = [f"{name}={values[name]}" for name in _FIELDS if values[name]]
        return options_from(AdoptOptions, {**values, "map": columns})


@project_page()
def adopt_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = AdoptForm(project, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            AdoptStage().start(actor, project, form.options())
            return redirect("releases", project.slug)
    return TemplateResponse(request, "exports/adopt.html", {"form": form})
