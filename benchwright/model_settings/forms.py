from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.model_settings import options
from benchwright.models import LanguageModel
from benchwright.ui.forms import TextArea

_FIRST_REMOTE_FIELDS = ["preset", "url", "remote_name", "key_env", "price_in", "price_out"]


class _JsonArea(forms.Textarea):
    def format_value(self, value: Any) -> str | None:
        return None if value == "null" else super().format_value(value)


class LanguageModelForm(forms.Form):
    """Adds a model, or edits the one that is given. A field left empty gets its default."""

    def __init__(self, *, local: bool, model: LanguageModel | None = None, **kwargs: Any) -> None:
        initial = forms.model_to_dict(model) if model else {"score_cut_off": local}
        super().__init__(
            initial=initial | {"extra_body": initial.get("extra_body") or None}, **kwargs
        )
        self._first = [] if model else ["name"]
        if local:
            self._first.append("local")
            rest = []
        else:
            self._first += _FIRST_REMOTE_FIELDS
            rest = [name for name in options.REMOTE_OPTIONS if name not in _FIRST_REMOTE_FIELDS]
        names = [*self._first, "max_tokens", *rest, "score_cut_off", *options.PROMPTS]
        self.fields = forms.fields_for_model(LanguageModel, names)
        for name in options.PROMPTS:
            own = self.fields[name]
            self.fields[name] = TextArea(label=own.label, help_text=own.help_text)
        for name, field in self.fields.items():
            field.required = name in ("name", "local", "remote_name")
            if isinstance(field, forms.IntegerField) and field.initial is not None:
                field.widget.attrs["placeholder"] = field.initial
                field.initial = None
        cap = options.LOCAL_MAX_TOKENS if local else options.REMOTE_MAX_TOKENS
        self.fields["max_tokens"].widget.attrs["placeholder"] = cap
        if not local:
            self.fields["extra_body"].widget = _JsonArea(attrs={"rows": 2})
            self.fields["concurrency"].widget.attrs["placeholder"] = _("By provider")
            preset = self.fields["preset"]
            assert isinstance(preset, forms.ChoiceField)
            preset.choices = [("", _("By the URL")), *list(preset.choices)[1:]]  # type: ignore[arg-type]

    def first_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self._first]

    def more_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self._first]

    def forget_secrets(self) -> None:
        """Someone may have pasted a key where a name or a URL belongs. No page may repeat it."""
        data = dict(self.data.items())
        self.data = data
        if not data.get("key_env", "").isupper():
            data["key_env"] = ""
        if {"@", "?"}.intersection(data.get("url", "")):
            data["url"] = ""
