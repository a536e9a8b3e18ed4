"""Items of any kind, for templates."""

from typing import Any, NamedTuple

from django import forms, template
from django.utils.translation import gettext as _

from benchwright.items.kinds import ITEM_KINDS, OPEN
from benchwright.items.kinds.base import Content, Kind
from benchwright.text import spoken_length
from benchwright.ui.forms import ROLE_LABELS

register = template.Library()

_LONGEST_UNFOLDED = 400
_MOST_LINES_UNFOLDED = 5


class ShownField(NamedTuple):
    label: str
    shape: str
    text: str


@register.filter
def role_label(role: str) -> str:
    return str(ROLE_LABELS[role])


@register.filter
def is_long(text: str) -> bool:
    """Whether a transcript folds it."""
    return spoken_length(text) > _LONGEST_UNFOLDED or text.count("\n") > _MOST_LINES_UNFOLDED


@register.filter
def kind_of(content: Content) -> Kind:
    return ITEM_KINDS[content.kind]


@register.filter
def needs_judge(content: Content) -> bool:
    return ITEM_KINDS[content.kind].needs_judge


@register.filter
def setting_of(content: Content) -> str:
    kind = ITEM_KINDS[content.kind]
    return kind.setting(kind.without_labels(content.payload)).strip() if content.payload else ""


@register.filter
def secrets_of(content: Content) -> list[ShownField]:
    """The payload's fields that are part of the answer."""
    return [
        ShownField(_(field.label), field.shape, field.write(content.payload[field.name]))
        for field in ITEM_KINDS[content.kind].fields
        if field.secret and field.name in content.payload
    ]


@register.filter
def typed_payload(content: Content) -> list[tuple[str, str]]:
    return list(ITEM_KINDS[content.kind].as_typed(content.payload).items())


@register.simple_tag
def kind_fields(form: forms.Form) -> list[dict[str, Any]]:
    """Every kind's fields, with the form's values in those of the chosen one."""
    chosen = form["kind"].value() or OPEN
    payload = form["payload"].value() or {}
    kinds = []
    for name, kind in ITEM_KINDS.items():
        values = payload if name == chosen else {}
        fields = [(field, field.write(values.get(field.name))) for field in kind.fields]
        kinds.append({"kind": kind, "chosen": name == chosen, "fields": fields})
    return kinds
