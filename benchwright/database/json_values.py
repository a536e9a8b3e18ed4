"""A condition on a value inside a JSON column, which means the same on both databases."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import Any

from django.db.models import BooleanField, F, Func


class HasValue(Func):
    """Whether the value under these keys is the text, is a list that has it, or is that boolean.

    Django's own lookups miss a key that is not ASCII on SQLite, and take "1" as a list's index.
    """

    output_field = BooleanField()

    def __init__(self, column: str, keys: Sequence[str], text: str) -> None:
        super().__init__(F(column))
        self._keys = keys
        self._text = text

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        source, _none = compiler.compile(self.source_expressions[0])
        tables = []
        conditions = []
        for depth in range(len(self._keys)):
            member = f"member{depth}"
            tables.append(f"json_each({source}) AS {member}")
            conditions.append(f"{member}.key = %s")
            source = f"CASE {member}.type WHEN 'object' THEN {member}.value END"
        conditions.append(
            f"CASE {member}.type "
            f"WHEN 'array' THEN %s IN (SELECT value FROM json_each({member}.value)) "
            f"WHEN 'text' THEN {member}.value = %s "
            f"ELSE {member}.type IN ('true', 'false') AND {member}.type = %s END"
        )
        sql = f"EXISTS (SELECT 1 FROM {', '.join(tables)} WHERE {' AND '.join(conditions)})"
        return sql, [*self._keys, *[self._text] * 3]

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        column, _none = compiler.compile(self.source_expressions[0])
        values: list[Any] = [self._text, [self._text]]
        if self._text in ("true", "false"):
            values.append(self._text == "true")
        nested = [
            json.dumps(reduce(lambda inner, key: {key: inner}, reversed(self._keys), value))
            for value in values
        ]
        return f"({' OR '.join([f'{column} @> %s::jsonb'] * len(nested))})", nested
