"""Which kind of item a row is, and what it has for that kind."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from benchwright.errors import Refused
from benchwright.items.finals.choices import LETTERS
from benchwright.items.kinds import ITEM_KINDS, OPEN
from benchwright.items.kinds.base import Kind, Payload
from benchwright.notices import as_clause
from curation.readers.columns import plain_name, text_of
from curation.readers.json_rows import decode
from curation.readers.rows import Invalid

_FIELDS = [field for kind in ITEM_KINDS.values() for field in kind.fields]
_KIND_COLUMNS = {plain_name(name) for field in _FIELDS for name in (field.name, *field.aliases)}
_KIND_COLUMNS = _KIND_COLUMNS - {"language"} | {"kind", "a"}


def take_kind(
    others: dict[str, Any], question: str, reference: str, default: str, fields: Payload
) -> tuple[str, str, Payload]:
    """Its kind, reference and payload. The columns that they came from leave `others`.

    `fields` are those that are known already. None stands for one that the user left out.
    """
    columns, has_kind_columns = _columns(tuple(others))
    if not (has_kind_columns or default or fields):
        return OPEN, reference, {}
    named = others.get(columns.get("kind", ""))
    if isinstance(named, str) and named in ITEM_KINDS:
        kind = ITEM_KINDS[others.pop(columns["kind"])]
    elif default:
        kind = ITEM_KINDS[default]
    else:
        kind = _detect_kind(others, columns, fields)
    given, used = _payload_from(kind, others, columns, fields)
    whole = _decoded(others.get("payload"))
    if isinstance(whole, dict) and named == kind.name:
        given = given | whole
        used = [*used, "payload"]
    reference_column = _first_column(kind.reference_aliases, columns)
    if reference_column and not reference:
        reference = text_of(others[reference_column], "reference")
        used = [*used, reference_column]
    try:
        reference, payload = kind.from_file(question, reference, kind.tidy(given))
    except Refused as refusal:
        raise Invalid(as_clause(str(refusal))) from None
    for name in used:
        del others[name]
    # What its kind has no field for stays with the query.
    others.update({name: value for name, value in fields.items() if value and name not in given})
    return kind.name, reference, payload


def _detect_kind(row: dict[str, Any], columns: dict[str, str], known: Payload) -> Kind:
    for kind in ITEM_KINDS.values():
        payload, _used = _payload_from(kind, row, columns, known)
        if kind.recognises(payload):
            return kind
    return ITEM_KINDS[OPEN]


def _first_column(names: Iterable[str], columns: dict[str, str]) -> str:
    return next((columns[name] for name in map(plain_name, names) if name in columns), "")


@lru_cache(maxsize=256)
def _columns(names: tuple[str, ...]) -> tuple[dict[str, str], bool]:
    """The columns by their plain names, and whether any suggests a kind other than open."""
    columns = {plain_name(name): name for name in reversed(names)}
    return columns, bool(_KIND_COLUMNS & columns.keys())


def _payload_from(
    kind: Kind, row: dict[str, Any], columns: dict[str, str], known: Payload
) -> tuple[Payload, list[str]]:
    """The kind's fields as the row has them, and the columns that they were in."""
    given = {}
    used = []
    for field in kind.fields:
        if field.name in known:
            given[field.name] = known[field.name]
        elif column := _first_column((field.name, *field.aliases), columns):
            given[field.name] = _decoded(row[column]) if field.shape == "lines" else row[column]
            listed = given[field.name]
            if isinstance(listed, dict) and "".join(listed) in LETTERS:
                given[field.name] = list(listed.values())
            used.append(column)
        elif field.name == "options" and columns.keys() >= {"a", "b", "c"}:
            # As in MMLU's and C-Eval's tables.
            lettered = [columns[letter] for letter in LETTERS.lower() if letter in columns]
            used += lettered
            given[field.name] = [row[column] for column in lettered]
            while given[field.name] and given[field.name][-1] in ("", None):
                given[field.name].pop()
    return given, used


def _decoded(value: Any) -> Any:
    """A table holds a list or an object as JSON."""
    nested = decode(value) if isinstance(value, str) and value.startswith(("[", "{")) else None
    return value if nested is None else nested
