from collections.abc import Collection, Iterable
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from benchwright.chunks import MAX_COUNT


class CountField(serializers.IntegerField):
    """An optional limit or size."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_COUNT, default=None, allow_null=True, **kwargs)


class NamesField(serializers.ListField):
    """Optional."""

    child = serializers.CharField()

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, max_length=1000, **kwargs)


class VerbatimField(serializers.CharField):
    """Text as it was sent: indentation can be part of an answer."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, allow_blank=True, **kwargs)


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse keys that are no field. Otherwise a misspelt `dry_run` would run for real."""
    if unknown := [key for key in given if key not in known]:
        raise serializers.ValidationError({key: [_("There is no such field.")] for key in unknown})
