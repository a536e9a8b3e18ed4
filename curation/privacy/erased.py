"""The keys by which an erased question is known when it comes again, also inside a history.

The same words are the same question after the same exchange. After any other, they are only if they
hold personal data, or were erased with no history and are more than a "Go on".
"""

from collections.abc import Collection, Iterable, Iterator

from benchwright.items.content import ItemContent
from benchwright.items.history import USER, History, message
from benchwright.text import digest, fold, spoken_length
from curation.chatter import is_chatter, what_matters_in

ERASED = "[ERASED]"

_SHORTEST_ANYWHERE = 15


def erasure_key(question: str) -> str:
    """The hash that blocks an erased question's import.

    The text behind a stored key is gone, so this function must never change.
    """
    return digest("erased", "".join(fold(question).split()).rstrip(".?。"))


def context_of(history: History) -> str:
    """A key for the exchange that a turn follows. Empty if the history cannot matter."""
    return "".join(erasure_key(each["content"]) for each in what_matters_in(history)[-2:])


def key_in_context(question: str, context: str) -> str:
    return digest(erasure_key(question), context) if context else erasure_key(question)


def contexts_to_try(question: str, history: History) -> set[str]:
    """The contexts in which these words, if they were erased there, are this very turn."""
    contexts = {context_of(history)}
    if spoken_length(question) >= _SHORTEST_ANYWHERE:
        contexts.add("")
    return contexts


def user_turns(history: History) -> Iterator[int]:
    """The positions of those that are more than a greeting, which is nobody's own."""
    for position, each in enumerate(history):
        if each["role"] == USER and not is_chatter(each["content"]):
            yield position


def without_turns(history: History, positions: Collection[int]) -> History:
    """Blank the user's turns at these positions, and the replies to them."""
    blanked = []
    erasing = False
    for position, each in enumerate(history):
        if each["role"] == USER:
            erasing = position in positions
        blanked.append(message(each["role"], ERASED) if erasing else each)
    return blanked


class ErasedQuestions:
    """Made from a project's stored keys. False if it has none."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def has(self, question: str, history: History) -> bool:
        contexts = contexts_to_try(question, history)
        return any(key_in_context(question, context) in self._keys for context in contexts)

    def has_any(self, *contents: ItemContent) -> bool:
        return any(
            self.has(words, content.history)
            for content in contents
            for words in {content.own_words, content.question}
        )

    def turns_in(self, history: History) -> set[int]:
        positions: set[int] = set()
        blanked = history
        for position in user_turns(history):
            text = history[position]["content"]
            # The turn before it may have been erased first, or afterwards.
            if self.has(text, history[:position]) or self.has(text, blanked[:position]):
                positions.add(position)
                blanked = without_turns(history, positions)
        return positions

    def without_their_turns(self, given: History, redacted: History) -> tuple[History, History]:
        """One history before and after redaction, both with any erased turn blanked."""
        positions = self.turns_in(given)
        if redacted != given:
            positions |= self.turns_in(redacted)
        return without_turns(given, positions), without_turns(redacted, positions)
