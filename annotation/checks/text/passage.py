"""Looking terms and numbers up in a question, a reference or its quotes."""

from bisect import bisect
from functools import cached_property

from annotation.checks.text.quantities import Quantity, quantities_in
from annotation.checks.text.terms import Term, sentences_of, terms_in
from benchwright.text import fold

# The checks run as one types, and some of the comparisons are quadratic.
_MAX_CHARACTERS = 20_000
_MAX_QUANTITIES = 200


class Passage:
    """A text that can be asked whether it has a term or states a number."""

    def __init__(self, text: str) -> None:
        self.text = text[:_MAX_CHARACTERS]
        self._folded = fold(self.text)

    @cached_property
    def terms(self) -> list[Term]:
        return terms_in(self.text)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities_in(self.text)[:_MAX_QUANTITIES]

    def has(self, term: Term) -> bool:
        key = term.key
        if key in self._keys or key.isascii():
            return key in self._keys
        # The segmenter may split one name differently in two sentences, so most of it will do.
        size = max(2, len(key) - 1)
        return any(key[at : at + size] in self._folded for at in range(len(key) - size + 1))

    def states(self, quantity: Quantity) -> bool:
        return any(map(quantity.equals, self.quantities))

    def sentence_at(self, position: int) -> "Passage":
        return self._sentences[bisect(self._sentence_starts, position) - 1]

    @cached_property
    def _keys(self) -> set[str]:
        return {term.key for term in self.terms}

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [start for start, _end in sentences_of(self.text)]

    @cached_property
    def _sentences(self) -> list["Passage"]:
        return [Passage(self.text[start:end]) for start, end in sentences_of(self.text)]
