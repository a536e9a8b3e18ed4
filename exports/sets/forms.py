import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Count
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import MAX_COUNT
from benchwright.models import Project
from benchwright.ui.forms import CountField, TextArea, offer
from curation.models.queries import LANGUAGE_NAMES
from exports.models import SetEventKind
from exports.sets.actions import usual_splits
from exports.sets.recipe import verified_queries
from exports.sets.retiring import REASONS

_DATE = forms.DateInput({"type": "date"})


def _share(label: Any, help_text: Any = "") -> forms.FloatField:
    return forms.FloatField(
        label=label, help_text=help_text, min_value=0, max_value=1, required=False
    )


def _labels_with_counts(project: Project, column: str, names: Mapping[str, Any]) -> dict[str, str]:
    """For each value of the column among the verified queries, a label such as "English (40)"."""
    counts = verified_queries(project).order_by(column).values_list(column).annotate(Count("pk"))
    return {value: f"{names.get(value, value)} ({count:,})" for value, count in counts if value}


class IdsField(forms.CharField):
    def clean(self, value: Any) -> list[int]:
        words = re.findall(r"[^\s,，、#]+", super().clean(value))
        if not all(re.fullmatch(r"\d{1,18}", word) for word in words):
            raise forms.ValidationError(_("Give the numbers of queries, such as 12, 40."))
        return list(map(int, words))


class SplitsForm(forms.Form):
    dev = _share(_("Share of dev"), _("From 0 to 1. For few-shot examples and tuning."))
    private = _share(_("Share of private"), _("Left out of exports, unless asked for."))
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=MAX_COUNT, required=False)


class SetForm(SplitsForm):
    name = forms.CharField(label=_("Name"))
    size = CountField(
        label=_("At most"),
        help_text=_("The hardest, taking the categories in turn. All if left empty."),
    )
    from_release = forms.ChoiceField(
        label=_("Start from"),
        required=False,
        help_text=_(
            "Its queries come first. All other verified queries are added too, unless a size, "
            "a filter or a quota keeps them out."
        ),
    )
    without = forms.MultipleChoiceField(
        label=_("Retire"),
        required=False,
        choices=list(REASONS.items()),
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "A fifth of the release stays, so that scores can be compared across versions."
        ),
    )
    refill = forms.BooleanField(
        label=_("Refill each category to its size in that release"), required=False
    )
    where = TextArea(
        label=_("Metadata"),
        rows=2,
        required=False,
        help_text=_("Such as feedback=down, one to a line."),
    )
    since = forms.DateField(label=_("Asked on or after"), required=False, widget=_DATE)
    until = forms.DateField(label=_("Asked on or before"), required=False, widget=_DATE)
    categories = forms.MultipleChoiceField(
        label=_("Categories"), required=False, widget=forms.CheckboxSelectMultiple
    )
    languages = forms.MultipleChoiceField(
        label=_("Languages"), required=False, widget=forms.CheckboxSelectMultiple
    )
    search = forms.CharField(label=_("With the words"), required=False, max_length=1000)
    origin = forms.ChoiceField(
        label=_("Origin"),
        required=False,
        choices=[("", _("Any")), ("real", _("From a log")), ("written", _("Written by a member"))],
    )
    min_difficulty = _share(_("Difficulty from"))
    max_difficulty = _share(_("Difficulty up to"))
    spread = forms.BooleanField(label=_("Spread each category over its topics"), required=False)
    ids = IdsField(
        label=_("Queries chosen by hand"),
        required=False,
        help_text=_("Their numbers. With no size or quota, nothing else is added."),
    )

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(initial=usual_splits(project), **kwargs)
        versions = project.releases.values_list("version", flat=True)
        offer(self, "from_release", [("", _("Nothing")), *((each, each) for each in versions)])
        # By the name of a quota's field: the recipe's option, and the category or language.
        self._quotas: dict[str, tuple[str, str]] = {}
        categories = _labels_with_counts(project, "revision__category", {})
        offer(self, "categories", categories.items())
        self._add_quota_fields("category_quotas", categories)
        languages = _labels_with_counts(project, "language", LANGUAGE_NAMES)
        offer(self, "languages", languages.items())
        self._add_quota_fields("language_quotas", languages)

    def _add_quota_fields(self, option: str, labels: Mapping[str, str]) -> None:
        for name, label in labels.items():
            # Not by position, or a category that appears meanwhile would shift the quotas.
            key = f"{option}-{name.encode().hex()}"
            self._quotas[key] = option, name
            self.fields[key] = forms.IntegerField(
                label=label, min_value=0, max_value=MAX_COUNT, required=False
            )

    def clean_where(self) -> list[str]:
        return [line for line in self.cleaned_data["where"].split("\n") if line.strip()]

    def groups(self) -> list[tuple[Any, list[forms.BoundField]]]:
        filters = [
            "categories",
            "languages",
            "search",
            "origin",
            "min_difficulty",
            "max_difficulty",
        ]
        groups = {
            _("Filters"): [*filters, "where", "since", "until", "spread"],
            _("Quotas"): list(self._quotas),
            _("By hand"): ["ids"],
            _("Splits"): list(SplitsForm.base_fields),
        }
        return [(title, [self[name] for name in names]) for title, names in groups.items() if names]

    def options(self) -> dict[str, Any]:
        options = {**self.cleaned_data, "category_quotas": {}, "language_quotas": {}}
        for key, (option, name) in self._quotas.items():
            quota = options.pop(key)
            if quota is not None:
                options[option][name] = quota
        return {key: value for key, value in options.items() if value not in ([], "")}


class ItemsForm(forms.Form):
    ids = IdsField()


class ReviewForm(forms.Form):
    comment = TextArea(label=_("Comment"), required=False, rows=2)
    kind = forms.TypedChoiceField(
        choices=[
            (kind, label) for kind, label in SetEventKind.choices if kind != SetEventKind.WAIVE
        ],
        coerce=SetEventKind,
    )
    content_hash = forms.CharField()


class WaiverForm(forms.Form):
    entry = forms.CharField()
    reason = forms.CharField(required=False)
    content_hash = forms.CharField()


class VersionForm(forms.Form):
    version = forms.CharField(label=_("Version"), widget=forms.TextInput({"placeholder": "1.0"}))
