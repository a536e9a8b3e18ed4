from collections.abc import Iterable
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext_lazy, pgettext_lazy

from benchwright.chunks import MAX_COUNT
from benchwright.items import history
from benchwright.items.criteria import MAX_CRITERIA
from benchwright.items.kinds import ITEM_KINDS

ROLE_LABELS = {
    history.SYSTEM: pgettext_lazy("speaker", "System prompt"),
    history.USER: pgettext_lazy("speaker", "User"),
    history.ASSISTANT: pgettext_lazy("speaker", "Assistant"),
    history.TOOL: pgettext_lazy("speaker", "Tool result"),
}
KIND_CHOICES = [(name, gettext_lazy(kind.label)) for name, kind in ITEM_KINDS.items()]


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class FoldingForm(forms.Form):
    """Shows its rarer fields under “More options”."""

    template_name = "components/folding_form.html"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # The names of the rarer fields, with their defaults.
        self.folded: dict[str, Any] = {}

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.folded]

    def folded_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.folded]

    def is_unfolded(self) -> bool:
        """An error, or a value that is not the default, must not be out of sight."""
        for field in self.folded_fields():
            value = field.value()
            is_set = value not in (None, "", False, [])
            if field.errors or (is_set and str(value) != str(self.folded[field.name])):
                return True
        return False


class TextArea(forms.CharField):
    """Text as it was typed: browsers send line breaks as CRLF."""

    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), strip=False, **kwargs)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class CountField(forms.IntegerField):
    """An optional limit or size."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_COUNT, required=False, **kwargs)


def offer(form: forms.BaseForm, name: str, choices: Iterable[tuple[str, Any]]) -> None:
    """Give a field the choices that depend on the project."""
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = list(choices)


class CriterionNumbers(forms.TypedMultipleChoiceField):
    """The ticked ones among an item's criteria, each by its number from 1."""

    def __init__(self) -> None:
        choices = [(number, number) for number in range(1, MAX_CRITERIA + 1)]
        super().__init__(choices=choices, coerce=int, required=False)
