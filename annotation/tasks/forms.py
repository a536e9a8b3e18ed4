from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext_lazy as _

from annotation.checks.catalogue import CHECKS
from annotation.models import Verdict
from annotation.models.tasks import VERDICTS
from annotation.revisions.actions import CORRECTABLE
from benchwright.items.criteria import read_points
from benchwright.items.history import message
from benchwright.items.kinds import ITEM_KINDS, OPEN
from benchwright.text import storable
from benchwright.ui.forms import KIND_CHOICES, ROLE_LABELS, CountField, CriterionNumbers, TextArea


class _EvidenceRows(forms.Widget):
    """Any number of rows, each with inputs named `url` and `quote`."""

    template_name = "annotation/evidence_rows.html"
    use_fieldset = True

    def format_value(self, value: Any) -> Any:
        # There is always a row to type in, also without scripts.
        return value or [{"url": "", "quote": ""}]

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        assert isinstance(data, MultiValueDict)
        return [
            {"url": storable(url).strip(), "quote": storable(quote).replace("\r\n", "\n")}
            for url, quote in zip(data.getlist("url"), data.getlist("quote"), strict=False)
            if url or quote
        ]


class _MessageRows(forms.Widget):
    """Any number of rows, each with inputs named `message-role` and `message-content`."""

    template_name = "annotation/message_rows.html"
    use_fieldset = True

    def format_value(self, value: Any) -> Any:
        return value or []

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return {**super().get_context(name, value, attrs), "roles": ROLE_LABELS.items()}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        assert isinstance(data, MultiValueDict)
        rows = zip(data.getlist("message-role"), data.getlist("message-content"), strict=False)
        return [
            message(role, storable(content).replace("\r\n", "\n"))
            for role, content in rows
            if content.strip()
        ]


class _CriterionRows(forms.Widget):
    """Any number of rows, each with inputs named `criterion-text` and `criterion-points`."""

    template_name = "annotation/criterion_rows.html"
    use_fieldset = True

    def format_value(self, value: Any) -> Any:
        return value or []

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        assert isinstance(data, MultiValueDict)
        rows = zip(data.getlist("criterion-text"), data.getlist("criterion-points"), strict=False)
        return [
            {"text": storable(text).replace("\r\n", "\n"), "points": read_points(points)}
            for text, points in rows
            if text.strip()
        ]


class _Dismissals(forms.Widget):
    """Each alert has its own input, named after its check."""

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        given = {check: data.get(f"{name}-{check}", "") for check in CHECKS}
        return {check: storable(reason) for check, reason in given.items() if reason}


class _Payload(forms.Widget):
    """Every kind has inputs of its own, and those of the chosen one count."""

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        kind = ITEM_KINDS.get(data.get("kind", ""), ITEM_KINDS[OPEN])
        typed = {
            field.name: data.get(f"{name}-{kind.name}-{field.name}", "") for field in kind.fields
        }
        return {key: storable(text).replace("\r\n", "\n") for key, text in typed.items()}


class _RawField(forms.Field):
    """Takes the list or dict that its widget has put together, as it is."""

    def clean(self, value: Any) -> Any:
        return value


class ItemForm(forms.Form):
    history = _RawField(
        label=_("Earlier messages"),
        required=False,
        widget=_MessageRows,
        help_text=_("Models get these before the question. Remove those that it does not need."),
    )
    question = TextArea(label=_("Question"), required=False)
    category = forms.CharField(
        label=_("Category"), required=False, widget=forms.TextInput({"list": "categories"})
    )
    subcategory = forms.CharField(label=_("Subcategory"), required=False)
    kind = forms.ChoiceField(label=_("Kind of item"), choices=KIND_CHOICES, required=False)
    payload = _RawField(required=False, widget=_Payload)
    reference = TextArea(label=_("Reference answer"), rows=7, required=False)
    criteria = _RawField(
        label=_("Criteria"),
        required=False,
        widget=_CriterionRows,
        help_text=_(
            "Each is true of an answer or not. A fault has negative points. Enter adds one, and "
            "Alt with ↑ or ↓ moves it."
        ),
    )
    evidences = _RawField(
        label=_("Evidence"),
        required=False,
        widget=_EvidenceRows,
        help_text=_("Quote the words that back the answer. A book or a paper needs no URL."),
    )

    def clean(self) -> dict[str, Any]:
        for name in {"history", "criteria"}.difference(self.data):
            # Its rows come with an input of this name. Without that, it stays as it is.
            self.cleaned_data.pop(name, None)
        if not self.cleaned_data.get("kind"):
            # With no kind chosen, the kind and its payload stay as they are.
            self.cleaned_data.pop("kind", None)
            self.cleaned_data.pop("payload", None)
        return self.cleaned_data


class CheckedForm(ItemForm):
    dismiss = _RawField(required=False, widget=_Dismissals)


class ReferenceForm(CheckedForm):
    started_from = forms.CharField(required=False, widget=forms.HiddenInput)
    # The editor's script fills it in.
    pasted = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        """A field that was not sent is not being corrected."""
        unsent = set(CORRECTABLE) - set(self.data)
        return {name: value for name, value in super().clean().items() if name not in unsent}


class ChoiceForm(forms.Form):
    """The revision that a verdict is to be on, and the checks that are dismissed for it."""

    dismiss = _RawField(required=False, widget=_Dismissals)
    version = CountField()


class VerdictForm(ChoiceForm):
    verdict = forms.TypedChoiceField(choices=VERDICTS, coerce=Verdict)
    questioned = CriterionNumbers()
    comment = TextArea(label=_("Comment"), required=False, help_text=_("Needed unless you accept."))


class OwnAnswerForm(forms.Form):
    answer = TextArea(
        label=_("Your own answer"),
        rows=5,
        required=False,
        help_text=_("The gist is enough. Once you see the reference, you cannot change it."),
    )
    # What they typed for their verdict, if the policy began to ask for an answer meanwhile.
    comment = TextArea(required=False)
    dismiss = _RawField(required=False, widget=_Dismissals)


class ReasonForm(forms.Form):
    reason = forms.CharField(required=False)
