"""Which dimensions a judge scores, by the question's subcategory."""

import tomllib
from dataclasses import dataclass
from typing import Any

from benchwright.errors import Refused

LANGUAGES = ("zh", "en")


@dataclass(frozen=True)
class Dimension:
    id: str
    # Both by language.
    names: dict[str, str]
    meanings: dict[str, str]


@dataclass(frozen=True)
class Rubric:
    default: list[Dimension]
    by_label: dict[str, list[Dimension]]

    def dimensions(self, category: str, subcategory: str) -> list[Dimension]:
        return self.by_label.get(subcategory) or self.by_label.get(category) or self.default


def parse_rubric(text: str) -> Rubric:
    try:
        rubric = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refused(f"The rubric is not TOML: {error}.") from None
    known = {
        id: Dimension(id, _texts(entry, id, "name"), _texts(entry, id, "meaning"))
        for id, entry in _get(rubric, "dimensions", dict).items()
    }

    def chosen(table: Any, key: str) -> list[Dimension]:
        ids = _names(table, key)
        if unknown := [id for id in ids if id not in known]:
            raise Refused(f"The rubric uses “{unknown[0]}”, and has no [dimensions.{unknown[0]}].")
        return [known[id] for id in ids]

    by_label: dict[str, list[Dimension]] = {}
    for group in _get(rubric, "groups", list) if "groups" in rubric else []:
        for label in _names(group, "for"):
            if label in by_label:
                raise Refused(f"The rubric has “{label}” in two groups.")
            by_label[label] = chosen(group, "dimensions")
    if unknown := rubric.keys() - {"default", "dimensions", "groups"}:
        raise Refused(f"The rubric has “{min(unknown)}”, besides default, dimensions and groups.")
    return Rubric(chosen(rubric, "default"), by_label)


def _get(table: Any, key: str, kind: type) -> Any:
    value = table.get(key) if isinstance(table, dict) else None
    if not value or not isinstance(value, kind):
        what = "table" if kind is dict else "list"
        raise Refused(f"In the rubric, “{key}” must be a {what} that is not empty.")
    return value


def _names(table: Any, key: str) -> list[str]:
    return list(dict.fromkeys(map(str, _get(table, key, list))))


def _texts(entry: Any, id: str, key: str) -> dict[str, str]:
    """One text serves both languages."""
    value = entry.get(key) if isinstance(entry, dict) else None
    texts = {code: value.get(code) if isinstance(value, dict) else value for code in LANGUAGES}
    if not all(isinstance(text, str) and text.strip() for text in texts.values()):
        raise Refused(f"[dimensions.{id}] needs a {key}: one text, or one each for zh and en.")
    return {code: str(text) for code, text in texts.items()}
