"""Which dimensions a judge scores, by the question's subcategory."""

import tomllib
from dataclasses import dataclass
from typing import Any

from benchwright.errors import Refused
from benchwright.notices import Notice, quoted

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
        raise Refused(
            Notice("The rubric is not TOML: %(error)s.", error=quoted(str(error)))
        ) from None
    known = {
        id: Dimension(id, _texts(entry, id, "name"), _texts(entry, id, "meaning"))
        for id, entry in _get(rubric, "dimensions", dict).items()
    }

    def chosen(table: Any, key: str) -> list[Dimension]:
        ids = _names(table, key)
        if unknown := [id for id in ids if id not in known]:
            raise Refused(
                Notice(
                    "The rubric uses “%(name)s”, and has no [dimensions.%(name)s].", name=unknown[0]
                )
            )
        return [known[id] for id in ids]

    by_label: dict[str, list[Dimension]] = {}
    for group in _get(rubric, "groups", list) if "groups" in rubric else []:
        for label in _names(group, "for"):
            if label in by_label:
                raise Refused(Notice("The rubric has “%(label)s” in two groups.", label=label))
            by_label[label] = chosen(group, "dimensions")
    if unknown := rubric.keys() - {"default", "dimensions", "groups"}:
        raise Refused(
            Notice(
                "The rubric has “%(name)s”, besides default, dimensions and groups.",
                name=min(unknown),
            )
        )
    return Rubric(chosen(rubric, "default"), by_label)


def _get(table: Any, key: str, kind: type) -> Any:
    value = table.get(key) if isinstance(table, dict) else None
    if not value or not isinstance(value, kind):
        what = Notice("table") if kind is dict else Notice("list")
        raise Refused(
            Notice(
                "In the rubric, “%(key)s” must be a %(what)s that is not empty.", key=key, what=what
            )
        )
    return value


def _names(table: Any, key: str) -> list[str]:
    return list(dict.fromkeys(map(str, _get(table, key, list))))


def _texts(entry: Any, id: str, key: str) -> dict[str, str]:
    """One text serves both languages."""
    value = entry.get(key) if isinstance(entry, dict) else None
    texts = {code: value.get(code) if isinstance(value, dict) else value for code in LANGUAGES}
    if not all(isinstance(text, str) and text.strip() for text in texts.values()):
        raise Refused(
            Notice(
                "[dimensions.%(id)s] needs a %(key)s: one text, or one each for zh and en.",
                id=id,
                key=key,
            )
        )
    return {code: str(text) for code, text in texts.items()}
