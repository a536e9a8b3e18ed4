"""Why a new row is dropped at once, if it is."""

from collections.abc import Collection
from dataclasses import dataclass

from benchwright.items.content import ItemContent
from benchwright.items.history import ASSISTANT
from curation.chatter import is_assent, kind_of_chatter
from curation.language import UNKNOWN


@dataclass(frozen=True)
class Filters:
    """A project's own limits. None, or no languages, means no limit."""

    min_length: int | None = None
    max_length: int | None = None
    languages: Collection[str] = ()


def screen(text: str, language: str, filters: Filters) -> str:
    """The reason to drop the text, or an empty string."""
    text = text.strip()
    if chatter := kind_of_chatter(text):
        return chatter
    if filters.min_length and len(text) < filters.min_length:
        return "too_short"
    if filters.max_length and len(text) > filters.max_length:
        return "too_long"
    if filters.languages and language != UNKNOWN and language not in filters.languages:
        return "language"
    return ""


def answers_the_assistant(content: ItemContent) -> bool:
    """Whether it is an "OK" to an offer such as "Shall I write the tests too?"."""
    if not content.history or not is_assent(content.question):
        return False
    last = content.history[-1]
    return last["role"] == ASSISTANT and last["content"].rstrip().endswith(("?", "？"))
