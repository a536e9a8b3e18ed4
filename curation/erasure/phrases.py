"""Finding and removing phrases, whatever their case, spacing, punctuation or JSON escapes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from benchwright.text import HAN, PLACEHOLDER, fold
from curation.privacy.erased import ERASED

# Folded words. Each Chinese character is a word.
Phrase = tuple[str, ...]
Span = tuple[int, int]

# The letter of an escape such as \n is no part of the word after it.
_WORD = re.compile(rf"\\[nrt]|(?P<word>[{HAN}]|[^\W_{HAN}]+)")
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile(r"[.?!:;](?:\s|$)|[\n。？！：；，]")


def words_of(text: str) -> Phrase:
    return tuple(filter(None, _WORD.findall(fold(text))))


def length_of(phrase: Phrase) -> float:
    """In English words. Five Chinese characters say about as much as three of them."""
    return sum(map(_tenths, phrase)) / 10


def sentences_of(text: str, shortest: int) -> set[Phrase]:
    sentences = map(words_of, _SENTENCE_END.split(text))
    return {sentence for sentence in sentences if length_of(sentence) >= shortest}


def runs_of(text: str, length: int) -> set[Phrase]:
    """From each word on, the shortest run of words that has this length."""
    words = words_of(text)
    runs = set()
    end = 0
    tenths = 0
    for start, first in enumerate(words):
        while end < len(words) and tenths < 10 * length:
            tenths += _tenths(words[end])
            end += 1
        if tenths >= 10 * length:
            runs.add(words[start:end])
        tenths -= _tenths(first)
    return runs


class Matcher:
    def __init__(self, phrases: Collection[Phrase]) -> None:
        self._phrases = set(phrases)
        # By its first two words, the sizes of a phrase that may start there.
        self._sizes: defaultdict[Phrase, set[int]] = defaultdict(set)
        for phrase in phrases:
            self._sizes[phrase[:2]].add(len(phrase))
        self._longest_words = {max(phrase, key=len) for phrase in phrases}

    def find(self, text: str) -> set[Phrase]:
        folded = fold(text)
        # Most texts end here, before the slower splitting into words.
        if not any(word in folded for word in self._longest_words):
            return set()
        return self.find_in(words_of(folded))

    def find_in(self, words: Phrase) -> set[Phrase]:
        return {words[start:end] for start, end in self.places_in(words)}

    def places_in(self, words: Phrase) -> Iterator[Span]:
        """The first word of each match, and the one after its last."""
        for start, word in enumerate(words):
            if (word,) in self._phrases:
                yield start, start + 1
            for size in self._sizes.get(words[start : start + 2], ()):
                if size > 1 and words[start : start + size] in self._phrases:
                    yield start, min(start + size, len(words))


class Remover:
    """Removes the `own` phrases but for words within a `shared` one, and `personal` ones whole."""

    def __init__(
        self, own: Collection[Phrase], shared: Collection[Phrase], personal: Collection[Phrase]
    ) -> None:
        self._own = Matcher(own)
        self._shared = Matcher(shared)
        self._personal = Matcher(personal)

    def passages(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self._spans(text)]

    def remove(self, text: str) -> str:
        for start, end in reversed(self._spans(text)):
            text = text[:start] + ERASED + text[end:]
        return text

    def _spans(self, text: str) -> list[Span]:
        matches = [match for match in _WORD.finditer(text) if match["word"]]
        words = tuple(fold(match["word"]) for match in matches)
        chosen = _covered(self._own, words) - _covered(self._shared, words)
        chosen |= _covered(self._personal, words)
        spans: list[Span] = []
        for at in sorted(chosen):
            start, end = matches[at].span()
            if PLACEHOLDER.fullmatch(text[start - 1 : end + 1]):
                start -= 1
                end += 1
            if at - 1 in chosen:
                start = spans.pop()[0]
            spans.append((start, end))
        # A placeholder alone is nobody's words.
        return [span for span in spans if not PLACEHOLDER.fullmatch(text, *span)]


def _covered(matcher: Matcher, words: Phrase) -> set[int]:
    return {at for start, end in matcher.places_in(words) for at in range(start, end)}


def _tenths(word: str) -> int:
    return 6 if _HAN.match(word) else 10
