"""Whether the quotes support a reference, judged by their words and numbers alone."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from annotation.checks.text.passage import Passage
from annotation.checks.text.quantities import COUNT, DATES, Quantity, is_calculated
from annotation.checks.text.swaps import swapped_names
from annotation.checks.text.terms import Span, Term
from benchwright.text import is_chinese

# A reference with at most this many terms is one claim, and its quotes should cover much of it.
_SHORT = 12
_ENOUGH_IF_SHORT = 0.4
# A longer one explains in its own words, and need only share some with its quotes.
_ENOUGH_IF_LONG = 0.18
_FIGURE_WEIGHT = 3
_IN_BRACKETS = re.compile(r"[(（][^()（）]{0,80}[)）]")
# A choice, a yes or a no has no words that a source would use.
_BARE_KEY = re.compile(
    r"\W*(?:[A-H](?:\W*[A-H])*|(?i:yes|no|true|false)|不?[是对]的?|否|错误?|正确)\W*"
)


@dataclass(frozen=True)
class EvidenceMismatch:
    """A number, a date or a name in the reference, for which the quotes give another."""

    span: Span
    quoted_instead: list[str]
    of_numbers: bool = False
    # The two sentences are the same in all else.
    is_swap: bool = False


class _Weights(NamedTuple):
    """The summed weights of some terms: of those that a passage has, and of them all."""

    found: float
    total: float


class EvidenceSupport:
    def __init__(self, question: str, reference: str, quotes: list[str]) -> None:
        self._question = Passage(question)
        self._reference = Passage(reference)
        self._quotes = Passage("\n".join(quotes))
        self._same_language = is_chinese(question + reference) in map(is_chinese, quotes)
        terms = [] if _BARE_KEY.fullmatch(reference[:50]) else self._reference.terms
        self._is_short = len({term.key for term in terms}) <= _SHORT
        if not self._same_language:
            # Only a Latin name in a Chinese reference can be found in quotes of another language.
            terms = [term for term in terms if term.name_kind == "latin" and is_chinese(reference)]
        # A name's other spelling, in brackets, is no claim of its own.
        bracketed: set[int] = set()
        for match in _IN_BRACKETS.finditer(self._reference.text):
            bracketed.update(range(*match.span()))
        self._terms = [term for term in terms if term.start not in bracketed]
        # What the reference adds to the question.
        self._new_terms = [term for term in self._terms if not self._question.has(term)]

    @cached_property
    def conflicts(self) -> list[EvidenceMismatch]:
        """The numbers, dates and names for which the quotes give another."""
        swaps = [
            EvidenceMismatch(span, [instead], is_swap=True)
            for span, instead in swapped_names(self._reference, self._quotes)
        ]
        return self._number_conflicts() + (swaps or self._name_conflicts())

    def unsupported_spans(self) -> list[Span]:
        """The words and numbers that no quote has. Empty if the quotes have enough of them."""
        if self._is_short:
            # A short reference is one claim. If that is in conflict, it is flagged already.
            enough = bool(self.conflicts) or self._coverage() >= _ENOUGH_IF_SHORT
        else:
            enough = self._overlap() >= _ENOUGH_IF_LONG
        if enough:
            return []
        terms = self._terms if self._is_short else self._new_terms
        missing = [term for term in terms if not self._quotes.has(term)]
        important = [term for term in missing if term.weight >= 1] or missing
        spans = [(term.start, term.end) for term in important]
        spans += [(figure.start, figure.end) for figure in self._unquoted_figures]
        return sorted(spans)

    @cached_property
    def _figures(self) -> list[Quantity]:
        """The reference's numbers that a quote states, or should."""
        return [
            quantity
            for quantity in self._reference.quantities
            if self._quotes.states(quantity) or self._needs_a_source(quantity)
        ]

    @cached_property
    def _unquoted_figures(self) -> list[Quantity]:
        return [quantity for quantity in self._figures if not self._quotes.states(quantity)]

    def _needs_a_source(self, quantity: Quantity) -> bool:
        if self._question.states(quantity):
            return False
        return not is_calculated(quantity, self._reference.text, self._reference.quantities)

    def _coverage(self) -> float:
        """The share of the reference that the quotes have."""
        every = _weigh(self._terms, self._quotes)
        # What the question does not say is the answer, so it counts twice.
        new = _weigh(self._new_terms, self._quotes)
        return self._share_with_figures(_Weights(every.found + new.found, every.total + new.total))

    def _overlap(self) -> float:
        """The larger of the reference's share in the quotes, and the quotes' share in it."""
        if not self._same_language:
            return 1
        quoted_terms = [term for term in self._quotes.terms if not self._question.has(term)]
        quoted = _weigh(quoted_terms, self._reference)
        of_reference = self._share_with_figures(_weigh(self._new_terms, self._quotes))
        return max(of_reference, quoted.found / max(quoted.total, 1))

    def _share_with_figures(self, terms: _Weights) -> float:
        figures = {quantity.value for quantity in self._figures}
        unquoted = {quantity.value for quantity in self._unquoted_figures}
        found = terms.found + _FIGURE_WEIGHT * len(figures - unquoted)
        total = terms.total + _FIGURE_WEIGHT * len(figures)
        return found / total if total else 1

    def _number_conflicts(self) -> list[EvidenceMismatch]:
        only_quoted = [
            quantity
            for quantity in self._quotes.quantities
            if not (self._reference.states(quantity) or self._question.states(quantity))
        ]
        by_words = {}
        # Backwards, so that a number that is repeated is marked where it first comes.
        for claimed in reversed(self._unquoted_figures):
            if self._question.states(claimed):
                continue
            others = [each.words for each in only_quoted if self._same_subject(claimed, each)]
            if others:
                distinct = list(dict.fromkeys(others))
                span = (claimed.start, claimed.end)
                by_words[claimed.words] = EvidenceMismatch(span, distinct[:3], of_numbers=True)
        return list(reversed(by_words.values()))

    def _same_subject(self, claimed: Quantity, quoted: Quantity) -> bool:
        """Whether the two numbers are about the same thing."""
        if self._is_same_sum(claimed, quoted):
            return True
        alike = _same_measure(claimed, quoted) or _differ_in_scale(claimed, quoted)
        if not (alike or _is_near_without_unit(claimed, quoted)):
            return False
        if not self._same_language:
            return alike and self._is_short
        sentence = self._reference.sentence_at(claimed.start)
        unit = Passage(claimed.words)
        subject = [term for term in sentence.terms if not unit.has(term)] or self._question.terms
        shared = _weigh(subject, self._quotes.sentence_at(quoted.start))
        # Any history has many dates, so the quote must tell of the very same event.
        needed = 0.6 if claimed.dimension in DATES else 0.4
        return shared.found > 0 and shared.found >= needed * shared.total

    def _is_same_sum(self, claimed: Quantity, quoted: Quantity) -> bool:
        """As in "17 × 23 is 392" and "17 × 23 = 391", which have no words to go by."""
        ours = [each.value for each in self._reference.sentence_at(claimed.start).quantities]
        theirs = [each.value for each in self._quotes.sentence_at(quoted.start).quantities]
        are_results = ours[-1:] == [claimed.value] and theirs[-1:] == [quoted.value]
        is_sum = "=" in self._quotes.sentence_at(quoted.start).text
        return is_sum and are_results and len(ours) > 2 and ours[:-1] == theirs[:-1]

    def _name_conflicts(self) -> list[EvidenceMismatch]:
        """For a short answer whose names are in no quote, where a quote gives other names."""
        quotes = self._quotes
        names = [term for term in self._new_terms if term.name_kind]
        if not (self._is_short and self._same_language and names) or any(map(quotes.has, names)):
            return []
        kinds = {term.name_kind for term in names}
        known = {term.key for term in self._question.terms + self._terms}
        other_names: Counter[str] = Counter()
        for term in quotes.terms:
            if term.name_kind in kinds and term.key not in known:
                shared = _weigh(self._question.terms, quotes.sentence_at(term.start))
                if shared.found and shared.found >= shared.total / 2:
                    other_names[quotes.text[term.start : term.end]] += 1
        if not other_names:
            return []
        commonest = [name for name, _count in other_names.most_common(2)]
        return [EvidenceMismatch((names[0].start, names[-1].end), commonest)]


def _same_measure(claimed: Quantity, quoted: Quantity) -> bool:
    if not claimed.dimension or claimed.dimension != quoted.dimension:
        return False
    # Counts must end in the same measure word: 3 个 is not 3 次.
    return claimed.dimension != COUNT or claimed.words[-1] == quoted.words[-1]


def _differ_in_scale(claimed: Quantity, quoted: Quantity) -> bool:
    """As 126 million and 126 billion do."""
    if min(claimed.number, quoted.number) < 1e4:
        return False
    return claimed.number / quoted.number in (1e-4, 1e-3, 1e3, 1e4)


def _is_near_without_unit(claimed: Quantity, quoted: Quantity) -> bool:
    """For a number in a quoted table, which gives its unit only once, in the heading."""
    if quoted.dimension or claimed.number < 100 or claimed.dimension in DATES:
        return False
    return 0.8 * claimed.number < quoted.number < 1.25 * claimed.number


def _weigh(terms: Iterable[Term], passage: Passage) -> _Weights:
    distinct = {term.key: term for term in terms}.values()
    return _Weights(
        found=sum(term.weight for term in distinct if passage.has(term)),
        total=sum(term.weight for term in distinct),
    )
