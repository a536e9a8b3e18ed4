import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import LanguageModel, Project
from benchwright.ui.forms import CountField, offer


class AskingForm(forms.Form):
    """Starts out as the stage was last run, so that a second run finds the first one's replies."""

    stage: str
    # The name of its page's URL and of its template, where they are not the stage's.
    page = template = ""
    remembered: tuple[str, ...]

    sample = CountField(label=_("Try on a sample of"), help_text=_("All if left empty."))
    budget = forms.FloatField(
        label=_("Budget"),
        required=False,
        min_value=0,
        help_text=_("In the currency of the models' prices."),
    )
    retry = forms.BooleanField(
        label=_("Pay again for all replies that were of no use"), required=False
    )

    def __init__(self, project: Project, *, retry: str | None = None, **kwargs: Any) -> None:
        """`retry` is the id of the job whose replies are to be asked for again."""
        jobs = project.jobs.filter(stage=self.stage, options__has_key="budget")
        named = (
            jobs.filter(pk=int(retry or 0)).first()
            if re.fullmatch("[0-9]{1,18}", retry or "")
            else None
        )
        last = named or jobs.first()
        initial = {name: last.options[name] for name in self.remembered} if last else {}
        if last and retry is not None:
            initial.update(retry=True, sample=last.options["sample"])
        super().__init__(initial=initial, **kwargs)
        self.order_fields(self.remembered)

    def offer(self, name: str, choices: list[str]) -> None:
        none = [] if self.fields[name].required else [("", _("None"))]
        offer(self, name, [*none, *((choice, choice) for choice in choices)])


class OneModelForm(AskingForm):
    model = forms.ChoiceField(label=_("Model"))

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(project, **kwargs)
        self.offer("model", list(LanguageModel.objects.values_list("name", flat=True)))
