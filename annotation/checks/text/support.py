"""Whether quotes bear a reference out, judged by their words and numbers alone."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from annotation.checks.text.passage import Passage, Span
from annotation.checks.text.quantities import COUNT, DATES, Quantity, worked_out
from annotation.checks.text.terms import Term
from benchwright.text import is_chinese

# A reference with at most this many terms is one claim, and its quotes should cover much of it.
_SHORT = 12
_ENOUGH_IF_SHORT = 0.4
# A longer one explains in its own words, and need only share some with its quotes.
_ENOUGH_IF_LONG = 0.18
_FIGURE_WEIGHT = 3
_GLOSS = re.compile(r"[(（][^()（）]{0,80}[)）]")
# A choice, a yes or a no has no words that a source would use.
_OPTIONS = re.compile(
    r"\W*(?:[A-H](?:\W*[A-H])*|(?i:yes|no|true|false)|不?[是对]的?|否|错误?|正确)\W*"
)


@dataclass(frozen=True)
class NumberConflict:
    span: Span
    # What the quotes have in its place.
    rivals: list[str]


class EvidenceSupport:
    def __init__(self, question: str, reference: str, quotes: list[str]) -> None:
        self._question = Passage(question)
        self._reference = Passage(reference)
        self._quotes = Passage("\n".join(quotes))
        self._same_language = is_chinese(question + reference) in map(is_chinese, quotes)
        terms = [] if _OPTIONS.fullmatch(reference[:50]) else self._reference.terms
        self._short = len({term.key for term in terms}) <= _SHORT
        # A name's other spelling, in brackets, is no claim of its own.
        glossed = {at for m in _GLOSS.finditer(self._reference.text) for at in range(*m.span())}
        self._terms = [
            term
            for term in terms
            if (self._same_language or (term.name == "latin" and is_chinese(reference)))
            and term.start not in glossed
        ]
        self._new = [term for term in self._terms if not self._question.has(term)]

    @cached_property
    def conflicts(self) -> list[NumberConflict]:
        """The numbers, dates and names for which the quotes give another."""
        spare = [
            quantity
            for quantity in self._quotes.quantities
            if not (self._reference.states(quantity) or self._question.states(quantity))
        ]
        conflicts = {
            claimed.words: NumberConflict(
                (claimed.start, claimed.end), list(dict.fromkeys(rivals))[:3]
            )
            for claimed in reversed(self._unstated)
            if not self._question.states(claimed)
            and (rivals := [other.words for other in spare if self._rivals(claimed, other)])
        }
        return [*reversed(conflicts.values()), *self._other_names()]

    def unsupported_spans(self) -> list[Span]:
        """The words that no quote has, if that is too many of them."""
        if self._short:
            # One claim that conflicts has been marked already.
            enough = bool(self.conflicts) or self._coverage() >= _ENOUGH_IF_SHORT
        else:
            enough = self._overlap() >= _ENOUGH_IF_LONG
        if enough:
            return []
        missing = [
            t for t in (self._terms if self._short else self._new) if not self._quotes.has(t)
        ]
        telling = [term for term in missing if term.weight >= 1] or missing
        return sorted(
            [(t.start, t.end) for t in telling] + [(q.start, q.end) for q in self._unstated]
        )

    @cached_property
    def _figures(self) -> list[Quantity]:
        own = self._reference.quantities
        return [
            quantity
            for quantity in own
            if self._quotes.states(quantity)
            or not (
                self._question.states(quantity) or worked_out(quantity, self._reference.text, own)
            )
        ]

    @cached_property
    def _unstated(self) -> list[Quantity]:
        return [quantity for quantity in self._figures if not self._quotes.states(quantity)]

    def _coverage(self) -> float:
        # What the question does not say is the answer, so it counts twice.
        found, whole = (
            sum(weights)
            for weights in zip(
                _weigh(self._terms, self._quotes), _weigh(self._new, self._quotes), strict=True
            )
        )
        return self._with_figures(found, whole)

    def _overlap(self) -> float:
        """Either the quotes say a fair part of the reference, or it says a fair part of them."""
        if not self._same_language:
            return 1
        quoted = [term for term in self._quotes.terms if not self._question.has(term)]
        used, offered = _weigh(quoted, self._reference)
        return max(self._with_figures(*_weigh(self._new, self._quotes)), used / max(offered, 1))

    def _with_figures(self, found: float, whole: float) -> float:
        figures, unstated = ({q.value for q in each} for each in (self._figures, self._unstated))
        whole += _FIGURE_WEIGHT * len(figures)
        return (found + _FIGURE_WEIGHT * len(figures - unstated)) / whole if whole else 1

    def _rivals(self, claimed: Quantity, other: Quantity) -> bool:
        """Whether the two are about the same thing."""
        alike = claimed.dimension == other.dimension != ""
        if claimed.dimension == COUNT and claimed.words[-1] != other.words[-1]:
            alike = False
        # A table gives its unit once, in the heading.
        near = not other.dimension and 0.8 * claimed.number < other.number < 1.25 * claimed.number
        # 126 million, and 126 billion.
        ratio = claimed.number / other.number if other.number else 0
        alike = alike or (
            ratio in (1e-4, 1e-3, 1e3, 1e4) and min(claimed.number, other.number) >= 1e4
        )
        if not (alike or (near and claimed.number >= 100 and claimed.dimension not in DATES)):
            return False
        if not self._same_language:
            return alike and self._short
        subject = self._reference.sentence_at(claimed.start).terms or self._question.terms
        shared, whole = _weigh(subject, self._quotes.sentence_at(other.start))
        # Any history has many dates, so the quote must tell of the very same event.
        needed = 0.6 if claimed.dimension in DATES else 0.4
        return shared > 0 and shared >= needed * whole

    def _other_names(self) -> list[NumberConflict]:
        """A short answer whose names are in no quote, where a quote answers with its own."""
        names = [term for term in self._new if term.name]
        if not (self._short and self._same_language and names) or any(map(self._quotes.has, names)):
            return []
        quotes = self._quotes
        kinds = {term.name for term in names}
        known = {term.key for term in self._question.terms + self._terms}
        rivals: Counter[str] = Counter()
        for name in quotes.terms:
            if name.name in kinds and name.key not in known:
                shared, whole = _weigh(self._question.terms, quotes.sentence_at(name.start))
                if shared and shared >= whole / 2:
                    rivals[quotes.text[name.start : name.end]] += 1
        commonest = [name for name, _count in rivals.most_common(2)]
        return [NumberConflict((names[0].start, names[-1].end), commonest)] if rivals else []


def _weigh(terms: Iterable[Term], passage: Passage) -> tuple[float, float]:
    """The weight of the distinct terms that the passage has, and of them all."""
    distinct = {term.key: term for term in terms}.values()
    return sum(t.weight for t in distinct if passage.has(t)), sum(t.weight for t in distinct)
