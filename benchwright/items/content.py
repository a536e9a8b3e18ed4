"""What a revision stores and a release snapshots.

Editing, inheritance, redaction, erasure, diff, hashing and export take their fields from the lists
in this module. docs/architecture.md says how to add a field.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Any, Self, get_type_hints

from benchwright.items.criteria import Criteria
from benchwright.items.history import History, as_messages, as_text
from benchwright.items.kinds import ITEM_KINDS, OPEN
from benchwright.items.messages import Messages
from benchwright.text import digest, map_strings, strings_in


class Edit(StrEnum):
    """What `diff` calls a change to a field."""

    # What is asked, or what counts as a right answer.
    WORDING = "wording"
    EVIDENCE = "evidence"
    CATEGORY = "category"


@dataclass(frozen=True)
class Traits:
    """How the product treats one field."""

    edit: Edit
    # The version of the content hash that first had it. A new field takes the next number.
    since: int
    # It holds people's words, so it is searched for personal data, redacted and erased.
    has_text: bool = False
    # It shapes what a model is asked, so an answer to another value of it does not count.
    in_question: bool = False
    # It is hidden along with the reference, and taken over from a copy along with it.
    in_answer: bool = False
    # Keys inside its value that are no prose. Replacing a flagged word leaves them alone.
    fixed_keys: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ItemContent:
    """Each field holds a JSON value, is empty by default, and is a column of `Revision`.

    Exports have their columns in this order.
    """

    category: Annotated[str, Traits(Edit.CATEGORY, since=1)] = ""
    subcategory: Annotated[str, Traits(Edit.CATEGORY, since=1)] = ""
    history: Annotated[
        History,
        Traits(Edit.WORDING, since=2, has_text=True, in_question=True, fixed_keys=("role",)),
    ] = field(default_factory=list)
    question: Annotated[str, Traits(Edit.WORDING, since=1, has_text=True, in_question=True)] = ""
    reference: Annotated[str, Traits(Edit.WORDING, since=1, has_text=True, in_answer=True)] = ""
    criteria: Annotated[Criteria, Traits(Edit.WORDING, since=3, has_text=True, in_answer=True)] = (
        field(default_factory=list)
    )
    # Each has a `url` and a `quote`.
    evidences: Annotated[
        list[dict[str, str]],
        Traits(Edit.EVIDENCE, since=1, has_text=True, in_answer=True, fixed_keys=("url",)),
    ] = field(default_factory=list)
    kind: Annotated[str, Traits(Edit.WORDING, since=1, in_question=True)] = OPEN
    # What its kind needs besides, such as options, which are asked, and tests, which are hidden.
    payload: Annotated[
        dict[str, Any],
        Traits(Edit.WORDING, since=1, has_text=True, in_question=True, in_answer=True),
    ] = field(default_factory=dict)

    @property
    def needs_judge(self) -> bool:
        return ITEM_KINDS[self.kind].needs_judge

    @property
    def has_answer(self) -> bool:
        """Whether it says what a good answer is. Criteria can stand in the place of a reference."""
        return bool(self.reference.strip() or self.criteria)

    @property
    def setting(self) -> str:
        """The text that its kind adds to the question, such as the options to choose from."""
        return ITEM_KINDS[self.kind].setting(self.payload) if self.payload else ""

    @property
    def posed(self) -> str:
        """The whole question as it is asked: its text, and then its `setting`."""
        setting = self.setting
        return f"{self.question}\n\n{setting}" if setting else self.question

    @property
    def shown(self) -> str:
        """As `posed`, for people to read: an option that has its own letter gets no second one."""
        return replace(self, payload=ITEM_KINDS[self.kind].without_labels(self.payload)).posed

    @property
    def own_words(self) -> str:
        """The text that identifies this item, by which erasure finds its copies."""
        return self.posed if ITEM_KINDS[self.kind].shares_stems else self.question

    @property
    def question_key(self) -> str:
        """The key under which answers and recorded ratings of this question are stored."""
        return self.key(self.posed, newer=QUESTION_FIELDS)

    def messages(self, examples: Sequence["ItemContent"] = ()) -> Messages:
        """What a model is sent, to answer it."""
        return as_messages(self.history, ITEM_KINDS[self.kind].prompt(self, examples))

    def in_context(self, language: str) -> str:
        """As `posed`, after a transcript of its history if it has one. `language` is zh or en."""
        return as_text(self.history, self.posed, language)

    def values(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """The values of these fields, or of all, by name."""
        return {name: getattr(self, name) for name in (FIELDS if names is None else names)}

    def newer_values(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """Like `values`, but only fields that were added after version 1 and are not empty."""
        newer = [name for name in NEWER_FIELDS if names is None or name in names]
        return {name: value for name, value in self.values(newer).items() if value}

    def key(self, *parts: object, newer: Sequence[str]) -> str:
        """A digest of the parts, and of such of the `newer` fields as this item uses.

        So a key that was stored before a field came stays valid for an item that does not use it.
        """
        values = self.newer_values(newer)
        return digest(*parts, values) if values else digest(*parts)

    def texts(self, names: Iterable[str] | None = None) -> Iterator[str]:
        """The prose in these fields, or in all that have text."""
        for name in TEXT_FIELDS if names is None else names:
            yield from strings_in(getattr(self, name), TRAITS[name].fixed_keys)

    def map_texts(self, change: Callable[[str], str]) -> Self:
        """A copy, with each piece of its prose changed."""
        changed = {
            name: map_strings(change, getattr(self, name), TRAITS[name].fixed_keys)
            for name in TEXT_FIELDS
        }
        return replace(self, **changed)

    def without_answer(self) -> Self:
        hidden = empty_values(REFERENCE_FIELDS)
        hidden["payload"] = ITEM_KINDS[self.kind].public(self.payload)
        return replace(self, **hidden)

    def changed_fields(self, other: "ItemContent") -> list[str]:
        return [name for name in FIELDS if getattr(self, name) != getattr(other, name)]


TRAITS: dict[str, Traits] = {
    name: annotation.__metadata__[0]
    for name, annotation in get_type_hints(ItemContent, include_extras=True).items()
}
FIELDS = tuple(TRAITS)
TEXT_FIELDS = tuple(name for name in FIELDS if TRAITS[name].has_text)
QUESTION_FIELDS = tuple(name for name in FIELDS if TRAITS[name].in_question)
ANSWER_FIELDS = tuple(name for name in FIELDS if TRAITS[name].in_answer)
# Those that are nothing but answer. A payload is a part of the question too.
REFERENCE_FIELDS = tuple(name for name in ANSWER_FIELDS if name not in QUESTION_FIELDS)
LABEL_FIELDS = tuple(name for name in FIELDS if TRAITS[name].edit == Edit.CATEGORY)
# Whoever changes one of these is an author of the item, and may not verify it.
WRITTEN_FIELDS = tuple(name for name in FIELDS if name not in LABEL_FIELDS)
# The item's own text, without what it quotes from elsewhere.
WORDING_FIELDS = tuple(name for name in TEXT_FIELDS if TRAITS[name].edit == Edit.WORDING)
# Hashes, keys and exports leave these out for as long as they are empty.
NEWER_FIELDS = tuple(name for name in FIELDS if TRAITS[name].since > 1)
NEWEST_VERSION = max(traits.since for traits in TRAITS.values())


def fields_of_version(version: int) -> list[str]:
    return [name for name in FIELDS if TRAITS[name].since <= version]


def empty(name: str) -> Any:
    return getattr(ItemContent(), name)


def empty_values(names: Iterable[str]) -> dict[str, Any]:
    return ItemContent().values(names)


def is_string(name: str) -> bool:
    """Whether the field is one string, and not a list or a dict."""
    return isinstance(empty(name), str)
