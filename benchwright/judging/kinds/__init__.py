"""The kinds of item. All but the open question are checked by machine."""

from collections.abc import Sequence

from benchwright.errors import Refused
from benchwright.judging.kinds.base import Content, Kind, Payload
from benchwright.judging.kinds.choice import MultipleChoice
from benchwright.judging.kinds.code import Code
from benchwright.judging.kinds.short import ShortAnswer
from benchwright.text import storable

OPEN = Kind.name
KINDS: dict[str, Kind] = {kind.name: kind() for kind in (Kind, ShortAnswer, MultipleChoice, Code)}


RUNNING = [name for name, kind in KINDS.items() if kind.runs_code]


def find_kind(name: str) -> Kind:
    if name not in KINDS:
        raise Refused(f"There is no kind “{storable(name)}”; there are {', '.join(KINDS)}.")
    return KINDS[name]


def pose(question: str, kind: str, payload: Payload) -> str:
    """The question with its options, or whatever else belongs to it. Answers are filed under it."""
    setting = KINDS[kind].setting(payload) if payload else ""
    return f"{question}\n\n{setting}" if setting else question


def own_words(question: str, kind: str, payload: Payload) -> str:
    """What marks an item as a copy of another, for erasure."""
    return pose(question, kind, payload) if KINDS[kind].shares_stems else question


def is_checkable(content: Content) -> bool:
    return content.kind != OPEN and not KINDS[content.kind].flaw(content)


def lopsided_keys(contents: Sequence[Content]) -> list[str]:
    surveys = (kind.survey(c for c in contents if c.kind == name) for name, kind in KINDS.items())
    return [key for keys in surveys for key in keys]
