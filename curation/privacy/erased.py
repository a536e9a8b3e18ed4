"""The keys by which an erased question is known when it comes again, also inside a history.

The same words are the same question after the same exchange. After any other, they are only if they
hold personal data, or were erased with no history and are more than a "Go on". A whole sentence is
also the same turn at the start of a history, since logs cut off old turns and put the time in their
system prompts. The earlier turns of an erased query are known by the reply that they got.
"""

from collections.abc import Collection, Iterable, Iterator

from benchwright.items.content import ItemContent
from benchwright.items.history import USER, History, message
from benchwright.text import digest, fold, spoken_length
from curation.chatter import is_chatter, what_matters_in

ERASED = "[ERASED]"

_SHORTEST_ANYWHERE = 15
# The context of a history's first turn, whatever it came after.
OPENS_HISTORY = "opens"
_SHORTEST_SENTENCE = 40


def erasure_key(question: str) -> str:
    """The hash that blocks an erased question's import.

    The text behind a stored key is gone, so this function must never change.
    """
    return digest("erased", "".join(fold(question).split()).rstrip(".?。"))


def context_of(history: History) -> str:
    """A key for the exchange that a turn follows. Empty if the history cannot matter."""
    return "".join(erasure_key(each["content"]) for each in what_matters_in(history)[-2:])


def context_before(reply: str) -> str:
    return f"before {erasure_key(reply)}"


def follows_erased_turn(history: History) -> bool:
    """If so, its context is that of every other conversation that lost a turn."""
    return bool(history) and history[-1]["content"] == ERASED


def key_in_context(question: str, context: str) -> str:
    return digest(erasure_key(question), context) if context else erasure_key(question)


def contexts_to_try(question: str, history: History) -> set[str]:
    """The contexts in which these words, if they were erased there, are this very turn."""
    contexts = {context_of(history)}
    if spoken_length(question) >= _SHORTEST_ANYWHERE:
        contexts.add("")
    return contexts


def contexts_of_turn(history: History, position: int) -> set[str]:
    """As `contexts_to_try`, for a turn inside a history."""
    text = history[position]["content"]
    contexts = contexts_to_try(text, history[:position])
    contexts.update(context_before(each["content"]) for each in history[position + 1 :][:1])
    if spoken_length(text) >= _SHORTEST_SENTENCE and position == next(user_turns(history)):
        contexts.add(OPENS_HISTORY)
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

    def has_any(self, *contents: ItemContent, reply: str = "") -> bool:
        """`reply` is the one that the log has for the question."""
        answered = {context_before(reply)} if reply else set()
        return any(
            self._has(words, contexts_to_try(words, content.history) | answered)
            for content in contents
            for words in {content.own_words, content.question}
        )

    def turns_in(self, history: History) -> set[int]:
        positions: set[int] = set()
        blanked = history
        for position in user_turns(history):
            # The turn before it may have been erased first, or afterwards.
            contexts = contexts_of_turn(history, position) | {context_of(blanked[:position])}
            if self._has(history[position]["content"], contexts):
                positions.add(position)
                blanked = without_turns(history, positions)
        return positions

    def without_their_turns(self, given: History, redacted: History) -> tuple[History, History]:
        """One history before and after redaction, both with any erased turn blanked."""
        positions = self.turns_in(given)
        if redacted != given:
            positions |= self.turns_in(redacted)
        return without_turns(given, positions), without_turns(redacted, positions)

    def _has(self, text: str, contexts: set[str]) -> bool:
        return any(key_in_context(text, context) in self._keys for context in contexts)
