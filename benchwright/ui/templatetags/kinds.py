"""Items of any kind, for templates."""

from typing import Any

from django import forms, template
from django.utils.translation import gettext as _

from benchwright.items.kinds import ITEM_KINDS, OPEN
from benchwright.items.kinds.base import Content, Kind

register = template.Library()


@register.filter
def kind_of(content: Content) -> Kind:
    return ITEM_KINDS[content.kind]


@register.filter
def needs_judge(content: Content) -> bool:
    return ITEM_KINDS[content.kind].needs_judge


@register.filter
def setting_of(content: Content) -> str:
    return ITEM_KINDS[content.kind].setting(content.payload).strip() if content.payload else ""


@register.filter
def secrets_of(content: Content) -> list[tuple[str, str, str]]:
    """The label, shape and text of each field that is part of the answer."""
    fields = [f for f in ITEM_KINDS[content.kind].fields if f.secret and f.name in content.payload]
    return [(_(f.label), f.shape, f.write(content.payload[f.name])) for f in fields]


@register.filter
def typed_payload(content: Content) -> list[tuple[str, str]]:
    return list(ITEM_KINDS[content.kind].as_typed(content.payload).items())


@register.simple_tag
def kind_fields(form: forms.Form) -> list[dict[str, Any]]:
    """Every kind's fields, with the form's values in those of the chosen one."""
    chosen = form["kind"].value() or OPEN
    payload = form["payload"].value() or {}
    return [
        {
            "kind": kind,
            "chosen": name == chosen,
            "fields": [(f, f.write(payload.get(f.name)) * (name == chosen)) for f in kind.fields],
        }
        for name, kind in ITEM_KINDS.items()
    ]
