"""Messages that are made in one place and read later, by someone whose language is not yet known.

    reason = Notice("the id is longer than %(most)s characters", most=200)

A notice is a `str` with the English text, and that is all that commands, the API and exports see.
It also keeps its code, which is its id in the catalogue of translations, and its values. A template
words it in the reader's language. An f-string or a method of `str` gives plain English, so notices
are combined as values of another notice, or by the functions here.
"""

import html
from collections.abc import Callable, Iterable
from functools import cache, reduce
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import Any, Self

_CHINESE = Path(__file__).parent / "locale/zh_Hans/LC_MESSAGES/django.mo"


class Notice(str):
    code: str
    values: dict[str, str | int | float]

    # Gives the reader's language. Django's `get_language` takes its place when the app is ready.
    reader_language: Callable[[], str | None] = staticmethod(lambda: "en")

    def __new__(cls, code: str, /, **values: object) -> Self:
        simple = {name: _simple(value) for name, value in values.items()}
        notice = super().__new__(cls, code % simple)
        notice.code = code
        notice.values = simple
        return notice

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.values

    def __str__(self) -> str:
        """Itself, so that `str(error)` is still a notice."""
        return self

    def __html__(self) -> str:
        """What a template shows for it."""
        return html.escape(worded(self))


def worded(text: str, language: str | None = None) -> str:
    """A notice in this language, by default the reader's. Any other text stays as it is."""
    if not isinstance(text, Notice):
        return text
    language = language or Notice.reader_language() or "en"
    values = {
        name: worded(value, language) if isinstance(value, Notice) else value
        for name, value in text.values.items()
    }
    return _translation(text.code, language) % values


def quoted(text: str) -> str:
    """Another program's words, such as a provider's error. A translation marks them as quoted."""
    if not text or isinstance(text, Notice):
        return text
    return Notice("%(quotation)s", quotation=text)


def sentences(*parts: str) -> str:
    return _join(
        parts, lambda first, second: Notice("%(first)s %(second)s", first=first, second=second)
    )


def clauses(parts: Iterable[str]) -> str:
    return _join(
        parts, lambda first, second: Notice("%(first)s; %(second)s", first=first, second=second)
    )


def series(parts: Iterable[str]) -> str:
    return _join(
        parts, lambda first, second: Notice("%(first)s, %(second)s", first=first, second=second)
    )


def paragraphs(parts: Iterable[str]) -> str:
    return _join(
        parts, lambda first, second: Notice("%(first)s\n\n%(second)s", first=first, second=second)
    )


def labelled(label: object, text: str) -> Notice:
    return Notice("%(label)s: %(text)s", label=label, text=text)


def with_full_stop(text: str) -> Notice:
    return Notice("%(text)s.", text=text)


def as_clause(sentence: str) -> str:
    """With no capital at its start and no full stop, to be a part of another sentence."""
    if isinstance(sentence, Notice):
        return Notice(as_clause(sentence.code), **sentence.values)
    return sentence[:1].lower() + sentence[1:].rstrip(".")


def rewritten(change: Callable[[str], str], text: str) -> str:
    """The changed text. It stays a notice if changing its values has the same effect."""
    changed = change(text)
    if not isinstance(text, Notice):
        return changed
    values = {
        name: rewritten(change, value) if isinstance(value, str) else value
        for name, value in text.values.items()
    }
    notice = Notice(text.code, **values)
    return notice if notice == changed else changed[:]


def to_json(notice: Notice) -> dict[str, Any]:
    values = {
        name: to_json(value) if isinstance(value, Notice) else value
        for name, value in notice.values.items()
    }
    return {"code": notice.code, "values": values}


def from_json(stored: dict[str, Any]) -> Notice:
    values = {
        name: from_json(value) if isinstance(value, dict) else value
        for name, value in stored["values"].items()
    }
    return Notice(stored["code"], **values)


def _simple(value: object) -> str | int | float:
    """A value that JSON can hold."""
    return value if type(value) is int or type(value) is float else str(value)


def _join(parts: Iterable[str], pair: Callable[[str, str], str]) -> str:
    """Empty parts are left out."""
    filled = [part for part in parts if part]
    return reduce(pair, filled) if filled else ""


def _translation(code: str, language: str) -> str:
    catalogue = _catalogue(language.startswith("zh"))
    translation = catalogue.gettext(code)
    # For a code from `as_clause`, the catalogue has the whole sentence.
    sentence = f"{code[:1].upper()}{code[1:]}."
    if translation == code and catalogue.gettext(sentence) != sentence:
        return catalogue.gettext(sentence).removesuffix("。")
    return translation


@cache
def _catalogue(chinese: bool) -> NullTranslations:
    if not chinese:
        return NullTranslations()
    with _CHINESE.open("rb") as file:
        return GNUTranslations(file)
