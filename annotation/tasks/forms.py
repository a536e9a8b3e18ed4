from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from annotation.models import Verdict
from benchwright.text import storable
from benchwright.ui.forms import TextArea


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
            {"url": storable(url), "quote": storable(quote).replace("\r\n", "\n")}
            for url, quote in zip(data.getlist("url"), data.getlist("quote"), strict=False)
        ]


class ReferenceForm(forms.Form):
    reference = TextArea(label=_("Reference answer"), rows=7, required=False)
    evidences = forms.Field(
        label=_("Evidence"),
        required=False,
        widget=_EvidenceRows,
        help_text=_("Quote the words that back the answer. A book or a paper needs no URL."),
    )


class _Buttons(forms.HiddenInput):
    """The value comes from the button that was pressed, so there is nothing to render."""

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        return SafeString()


class VerdictForm(forms.Form):
    verdict = forms.TypedChoiceField(choices=Verdict.choices, coerce=Verdict, widget=_Buttons)
    comment = TextArea(label=_("Comment"), required=False, help_text=_("Needed unless you accept."))
