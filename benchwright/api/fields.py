from typing import Any

from rest_framework import serializers

from benchwright.chunks import MAX_COUNT


class CountField(serializers.IntegerField):
    """An optional limit or size."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_COUNT, default=None, allow_null=True, **kwargs)


class VerbatimField(serializers.CharField):
    """Text as it was sent: indentation can be part of an answer."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, allow_blank=True, **kwargs)
