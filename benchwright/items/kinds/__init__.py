"""The kinds of item. All but the open question are checked by machine."""

from collections.abc import Sequence

from benchwright.errors import Refused
from benchwright.items.kinds.base import Content, Kind
from benchwright.items.kinds.choice import MultipleChoice
from benchwright.items.kinds.code import Code
from benchwright.items.kinds.short import ShortAnswer
from benchwright.text import storable

# The kind of an item that names none.
OPEN = Kind.name
KINDS: dict[str, Kind] = {kind.name: kind() for kind in (Kind, ShortAnswer, MultipleChoice, Code)}
JUDGED = [name for name, kind in KINDS.items() if kind.needs_judge]
RUNNING = [name for name, kind in KINDS.items() if kind.runs_code]


def find_kind(name: str) -> Kind:
    if name not in KINDS:
        raise Refused(f"There is no kind “{storable(name)}”; there are {', '.join(KINDS)}.")
    return KINDS[name]


def is_checkable(content: Content) -> bool:
    kind = KINDS[content.kind]
    return not kind.needs_judge and not kind.flaw(content)


def lopsided_keys(contents: Sequence[Content]) -> list[str]:
    surveys = (kind.survey(c for c in contents if c.kind == name) for name, kind in KINDS.items())
    return [key for keys in surveys for key in keys]
