"""What an item kind is. To add one, subclass `Kind` and list it in `ITEM_KINDS`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, Protocol

from benchwright.errors import Refused
from benchwright.notices import Notice
from benchwright.text import is_chinese, storable

Payload = dict[str, Any]
_MAX_CHARACTERS = 200_000


def gettext_noop(message: str) -> str:
    """Marks text for the catalogue. Pages translate it, as a kind imports no Django."""
    return message


class Content(Protocol):
    """What a kind reads of an `ItemContent` or a revision."""

    @property
    def kind(self) -> str: ...
    @property
    def question(self) -> str: ...
    @property
    def reference(self) -> str: ...
    @property
    def payload(self) -> Payload: ...


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    REFUSED = "refused"
    # The reply names no answer, which is the model's doing.
    UNREADABLE = "unreadable"
    # The item or the sandbox is at fault, and the model is not.
    UNCHECKED = "unchecked"


class Attempt(NamedTuple):
    content: Content
    reply: str
    # False if the reply was cut off.
    finished: bool = True


class CheckResult(NamedTuple):
    outcome: Outcome
    reason: str
    output: str = ""


class SelfTest(NamedTuple):
    """A reply whose outcome is known, as a test of the item."""

    label: str
    checked: CheckResult
    # The name of the check that it raises, if the outcome is not the expected one.
    fault: str = ""


@dataclass(frozen=True)
class PayloadField:
    """One key of a payload."""

    name: str
    label: str
    # line, code, or lines for a list of texts.
    shape: str = "line"
    help: str = ""
    # The other columns that may hold it in a file.
    aliases: Sequence[str] = ()
    choices: Sequence[str] = ()
    # Part of the answer, and so hidden along with the reference.
    secret: bool = True

    def read(self, value: Any) -> str | list[str]:
        """The value as it is stored. A list may come as text, one entry per unindented line."""
        if self.shape == "lines" and isinstance(value, str):
            lines = re.split(r"\n(?!  )", value.replace("\r\n", "\n"))
            value = [line.replace("\n  ", "\n").strip() for line in lines if line.strip()]
        if self.shape == "line" and type(value) in (int, float):
            value = str(value)
        texts = value if self.shape == "lines" and isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in texts):
            if self.shape == "lines":
                raise Refused(
                    Notice("“%(name)s” must be text, or a list of texts.", name=self.name)
                )
            raise Refused(Notice("“%(name)s” must be text.", name=self.name))
        if sum(map(len, texts)) > _MAX_CHARACTERS:
            raise Refused(
                Notice(
                    "“%(name)s” is longer than %(most)s characters.",
                    name=self.name,
                    most=f"{_MAX_CHARACTERS:,}",
                )
            )
        texts = [storable(text).replace("\r\n", "\n") for text in texts]
        if self.shape == "lines":
            return texts
        text: str = texts[0]
        return text if self.shape == "code" and text.strip() else text.strip()

    def write(self, value: Any) -> str:
        """The value as text for a form, which `read` takes back."""
        if isinstance(value, list):
            return "\n".join(str(entry).replace("\n", "\n  ") for entry in value)
        return str(value or "")


class Kind:
    """The base class of all kinds, and itself the open question, which needs a judge."""

    name: ClassVar[str] = "open"
    label: ClassVar[str] = gettext_noop("Open question")
    reference_label: ClassVar[str] = gettext_noop("Reference answer")
    fields: ClassVar[Sequence[PayloadField]] = ()
    # The other columns that may hold the reference in a file.
    reference_aliases: ClassVar[Sequence[str]] = ()
    # Part of each rating's key and each table's pin: raise it when prompts or outcomes change.
    version: ClassVar[int] = 1
    # Whether a judge scores its answers. A kind that says no has a `check`.
    needs_judge: ClassVar[bool] = True
    # Whether checking runs code. Such items can have several samples, and get a pass@k.
    runs_code: ClassVar[bool] = False
    takes_examples: ClassVar[bool] = False
    # Whether unrelated items can have one question, as with "Which of these is true?".
    shares_stems: ClassVar[bool] = False

    def recognises(self, given: Mapping[str, Any]) -> bool:
        """Whether a file's row that names no kind, and has these fields, is of this kind."""
        return False

    def from_file(self, question: str, reference: str, payload: Payload) -> tuple[str, Payload]:
        """The reference and payload, as they are stored. Raises `Refused`."""
        return reference, payload

    def setting(self, payload: Payload) -> str:
        """The text that it adds to the question. Two items that differ in it are no duplicates."""
        return ""

    def without_labels(self, payload: Payload) -> Payload:
        """The payload without the labels that `setting` adds, if someone has typed them too.

        It is for showing an item and for newly typed ones. A stored payload is asked as it is,
        because its hash and the keys of its replies rest on it.
        """
        return payload

    def flaw(self, content: Content) -> str:
        """Why no reply can be checked against the item yet. Empty if it is complete."""
        return ""

    def faults(self, content: Content) -> Iterator[tuple[str, str]]:
        """The name of each check that the item raises, with the words that raise it."""
        yield from ()

    def overused_keys(self, contents: Iterable[Content]) -> list[str]:
        """The keys that are right too often in a whole set of such items."""
        return []

    def prompt(self, content: Content, examples: Sequence[Content] = ()) -> str:
        """The text that a model is sent, with these few-shot examples if the kind takes any."""
        return content.question

    def final(self, content: Content, reply: str) -> str:
        """The part of a reply that could serve as the reference."""
        return reply

    def require(self, payload: Payload) -> None:
        """Raises `Refused` if this machine cannot check it."""

    def check(self, attempts: Sequence[Attempt]) -> list[CheckResult]:
        """Mark each reply against its item."""
        raise NotImplementedError

    def trials(self, content: Content) -> list[SelfTest]:
        """Test the item itself, with replies whose outcome is known."""
        return []

    def facets(self, content: Content) -> dict[str, str]:
        """What results are also broken down by."""
        return {}

    def tidy(self, payload: Mapping[str, Any]) -> Payload:
        """The payload as it is stored, with no empty field. Raises `Refused`."""
        fields = {field.name: field for field in self.fields}
        if unknown := [name for name in payload if name not in fields]:
            known = ", ".join(fields) or Notice("none")
            raise Refused(
                Notice(
                    "The kind %(kind)s has no field “%(field)s”; it has %(known)s.",
                    kind=self.name,
                    field=storable(unknown[0]),
                    known=known,
                )
            )
        stored = {}
        for name, field in fields.items():
            if payload.get(name) is not None:
                stored[name] = field.read(payload[name])
        return {name: value for name, value in stored.items() if value}

    def as_typed(self, payload: Mapping[str, Any]) -> dict[str, str]:
        """The payload as a form holds it: one text for each field."""
        return {field.name: field.write(payload.get(field.name)) for field in self.fields}

    def public(self, payload: Payload) -> Payload:
        """The payload without the fields that are part of the answer."""
        names = [field.name for field in self.fields if not field.secret]
        return {name: payload[name] for name in names if name in payload}


def language_of(content: Content) -> str:
    """The language of the question's opening, as code and data tend to come later."""
    return "zh" if is_chinese(content.question[:200]) else "en"
