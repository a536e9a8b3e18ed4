"""The kinds of item: open, short answer, multiple choice and code."""

from collections.abc import Sequence

from benchwright.errors import Refused
from benchwright.items.kinds.base import Content, Kind
from benchwright.items.kinds.choice import MultipleChoice
from benchwright.items.kinds.code import Code
from benchwright.items.kinds.short import ShortAnswer
from benchwright.notices import Notice
from benchwright.text import storable

# The kind of an item that names none.
OPEN = Kind.name
ITEM_KINDS: dict[str, Kind] = {
    kind.name: kind() for kind in (Kind, ShortAnswer, MultipleChoice, Code)
}
# The names of the kinds that need a judge, and of those that run code.
JUDGED = [name for name, kind in ITEM_KINDS.items() if kind.needs_judge]
CODE_KINDS = [name for name, kind in ITEM_KINDS.items() if kind.runs_code]


def find_kind(name: str) -> Kind:
    if name not in ITEM_KINDS:
        raise Refused(
            Notice(
                "There is no kind “%(name)s”; there are %(known)s.",
                name=storable(name),
                known=", ".join(ITEM_KINDS),
            )
        )
    return ITEM_KINDS[name]


def is_checkable(content: Content) -> bool:
    """Whether a reply to it can be marked without a judge."""
    kind = ITEM_KINDS[content.kind]
    return not kind.needs_judge and not kind.flaw(content)


def overused_keys(contents: Sequence[Content]) -> list[str]:
    """The keys, such as the letter C, that are right far more often than chance would have it."""
    keys = []
    for name, kind in ITEM_KINDS.items():
        keys += kind.overused_keys(content for content in contents if content.kind == name)
    return keys
