from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from curation.asking.forms import AskingForm
from curation.judges.choosing import available_judges
from evaluation.runs.entrants import available_entrants
from exports.formats.item import SPLITS, TEST


def standing_versions(project: Project) -> list[str]:
    return list(project.releases.filter(withdrawn_at=None).values_list("version", flat=True))


class EvaluateForm(AskingForm):
    stage = "evaluate"
    template = "evaluation/evaluate.html"
    remembered = ("models", "judge", "split", "temperature")

    models = forms.MultipleChoiceField(label=_("Models"), widget=forms.CheckboxSelectMultiple)
    version = forms.ChoiceField(label=_("Version"))
    judge = forms.ChoiceField(label=_("Judge"))
    split = forms.TypedChoiceField(
        label=_("Split"), choices=[(s, s) for s in SPLITS], required=False, empty_value=TEST
    )
    temperature = forms.FloatField(
        label=_("Temperature"),
        required=False,
        min_value=0,
        max_value=2,
        help_text=_("If left empty, 0.1 or 0.7 by the category, and 0 for what a machine checks."),
    )
    samples = forms.IntegerField(
        label=_("Samples of each item of code"),
        required=False,
        min_value=1,
        help_text=_("For pass@k. If left empty, one."),
    )
    shots = forms.IntegerField(
        label=_("Examples before a multiple-choice question"),
        required=False,
        min_value=0,
        help_text=_("They come from the dev split. If left empty, none."),
    )
    fresh = forms.BooleanField(
        label=_("Ask for fresh answers (billed again)"),
        required=False,
        help_text=_("For a model that has changed behind its name. Earlier runs are kept."),
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(project, **kwargs)
        self.order_fields(["models", "version"])
        self.offer("models", available_entrants(project))
        self.offer("version", standing_versions(project))
        self.offer("judge", available_judges(project))

    def clean_samples(self) -> int:
        return int(self.cleaned_data["samples"] or 1)

    def clean_shots(self) -> int:
        return int(self.cleaned_data["shots"] or 0)
