from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordForm
from django.utils.translation import gettext_lazy as _

from annotation.tasks.areas import LANGUAGES, area_names
from benchwright.models import Project, Role
from benchwright.ui.forms import offer
from curation.queries.naming import CategoryNames


class AreasField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)


def offer_areas(form: forms.Form, name: str, project: Project) -> None:
    # Areas that are set but no longer in use are offered too, or saving would lose them.
    names = dict.fromkeys([*area_names(project), *form.initial.get(name, [])])
    shown = CategoryNames(project)
    offer(form, name, [(area, shown.area(area)) for area in names])
    if not names:
        form.fields[name].help_text = _("The project has no categories yet.")


class MemberForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    areas = AreasField(label=_("Areas"), help_text=_("With none ticked, they get any task."))
    languages = AreasField(label=_("Languages"), choices=list(LANGUAGES.items()))

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        offer_areas(self, "areas", project)


class InviteForm(MemberForm):
    note = forms.CharField(label=_("For whom"), required=False, max_length=200)


class AddForm(forms.Form):
    name = forms.CharField(label=_("User name"))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)


class SignUpForm(SetPasswordForm):  # type: ignore[type-arg]
    name = forms.CharField(
        label=_("User name"),
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True}),
    )

    field_order = ["name"]
