from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from benchwright.ui.forms import CountField
from curation.asking.forms import AskingForm
from curation.difficulty import actions
from curation.difficulty.panel import available_models
from curation.judges.choosing import available_judges
from curation.models import Rule


class PanelForm(AskingForm):
    stage = "difficulty"
    remembered = ("models", "judge", "by", "keep", "quorum")

    models = forms.MultipleChoiceField(label=_("Panel"), widget=forms.CheckboxSelectMultiple)
    judge = forms.ChoiceField(label=_("Judge"))
    by = forms.TypedChoiceField(
        label=_("Questions to keep"),
        choices=Rule.choices,
        required=False,
        empty_value=Rule.HARDEST.value,
    )
    keep = forms.FloatField(
        label=_("Share to keep"),
        initial=actions.DEFAULT_KEEP,
        min_value=0,
        max_value=1,
        help_text=_("Of each category, from 0 to 1."),
    )
    quorum = CountField(
        label=_("Quorum"), help_text=_("How many members must have a score. All if left empty.")
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(project, **kwargs)
        self.offer("models", available_models(project))
        self.offer("judge", available_judges(project))
        if run := project.difficulty_runs.first():
            self.initial.update(keep=run.keep, by=run.by)


class ShareForm(forms.Form):
    keep = forms.FloatField(
        label=_("Share to keep"),
        min_value=0.01,
        max_value=1,
        widget=forms.NumberInput({"type": "range", "step": "0.01"}),
    )
    by = forms.ChoiceField(label=_("Questions to keep"), choices=Rule.choices)
