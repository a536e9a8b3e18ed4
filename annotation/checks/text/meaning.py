"""Splitting a reference into claims, and choosing the quoted sentences that bear on each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotation.checks.text.passage import Passage
from annotation.checks.text.terms import Span, sentences_of
from benchwright.entailment import Pair
from benchwright.entailment.statements import Statement, is_question, statement_of
from benchwright.text import spoken_length

# All in letters, as `spoken_length` counts them.
_LONGEST_SHORT_ANSWER = 40
_SHORTEST_CLAIM = 12
_LONGEST_CLAIM = 500
_LONGEST_QUESTION = 300
# Beyond this, the model loses sight of the sentence that matters, and is slow.
_PREMISE = 600
_MOST_CLAIMS = 12

_CODE = re.compile(r"(?s)```.*?(?:```|\Z)")
_LIST_MARK = re.compile(r"\s*(?:[-*•#>]+|\d{1,2}[.)、]|[(（]\d{1,2}[)）])?\s*")
_MARKUP = re.compile(r"\*\*|\$|\\[()\[\]]|\[\d{1,3}\]")
_TEX = {r"\times": "×", r"\div": "÷", r"\cdot": "·", r"\%": "%"}
# A full stop after one of these ends no sentence.
_ABBREVIATION = re.compile(r"(?:\b[A-Z]|\b(?:Mr|Mrs|Ms|Dr|St|Jr|Sr|No|Inc|vs|e\.g|i\.e)) ?\Z")


@dataclass(frozen=True)
class Claim:
    # In the reference.
    span: Span
    # What the model reads.
    pair: Pair
    # The reference says that the pair's claim is not so.
    denied: bool
    # The quoted sentence or two with most of the claim's words, and the best one's share.
    nearest: str
    shared: float

    def covers(self, span: Span) -> bool:
        return self.span[0] <= span[0] < self.span[1]


def claims_in(question: str, reference: str, quotes: Sequence[str]) -> list[Claim]:
    """Of a long reference, those that the quotes have most to say about."""
    sentences = [
        Passage(quote[slice(*span)].strip())
        for quote in (Passage(quote).text for quote in quotes)
        for span in _whole_sentences(quote)
    ]
    if not sentences:
        return []
    asked = Passage(question[-_LONGEST_QUESTION:])
    stated = _stated(Passage(question), reference)
    claims = [_claim(span, statement, asked, sentences) for span, statement in stated]
    closest = sorted(claims, key=lambda claim: -claim.shared)[:_MOST_CLAIMS]
    return sorted(closest, key=lambda claim: claim.span)


def _stated(question: Passage, reference: str) -> Iterator[tuple[Span, Statement]]:
    prose = _CODE.sub(lambda code: "\n" * len(code[0]), Passage(reference).text)
    spans = _whole_sentences(prose)
    for number, (start, end) in enumerate(spans[: 5 * _MOST_CLAIMS]):
        if mark := _LIST_MARK.match(prose, start, end):
            start = mark.end()
        text = _plain(prose[start:end])
        length = spoken_length(text)
        if number == 0 and text and _needs_its_question(question, text):
            yield (start, end), statement_of(_plain(question.text), text)
        elif length >= _SHORTEST_CLAIM and not text.endswith((":", "：")):
            yield (start, end), Statement(text[: len(text) * _LONGEST_CLAIM // length])


def _needs_its_question(question: Passage, answer: str) -> bool:
    if spoken_length(question.text) > _LONGEST_QUESTION or not is_question(question.text):
        return False
    length = spoken_length(answer)
    restates = length >= _SHORTEST_CLAIM and _share_in(Passage(answer), question) > 0.5
    return length <= _LONGEST_SHORT_ANSWER and not restates


def _claim(span: Span, statement: Statement, question: Passage, sentences: list[Passage]) -> Claim:
    claim = Passage(statement.text)
    shares = [_share_in(sentence, claim) for sentence in sentences]
    # The question says what a claim such as "He was born there" is about.
    scores = [
        share + 0.3 * _share_in(sentence, question)
        for share, sentence in zip(shares, sentences, strict=True)
    ]
    ranked = sorted(range(len(sentences)), key=lambda at: -scores[at])
    chosen: list[int] = []
    room = _PREMISE
    for at in ranked:
        room -= spoken_length(sentences[at].text)
        if chosen and room < 0:
            break
        chosen.append(at)
    premise = " ".join(_plain(sentences[at].text) for at in sorted(chosen))
    # Of two that are about as near, either may be the one that contradicts it.
    nearest = [at for at in chosen[:2] if scores[at] >= 0.6 * scores[chosen[0]]]
    return Claim(
        span=span,
        pair=Pair(premise, _in_quoted_units(claim, sentences[ranked[0]])),
        denied=statement.denied,
        nearest=" … ".join(sentences[at].text for at in sorted(nearest)),
        shared=max(shares),
    )


def _in_quoted_units(claim: Passage, sentence: Passage) -> str:
    """The model cannot convert, and takes 212 °F to contradict 100 °C."""
    text = claim.text
    for claimed in reversed(claim.quantities):
        same = (each for each in sentence.quantities if each.dimension and each.equals(claimed))
        quoted = next(same, None)
        if quoted and claimed.dimension and quoted.number != claimed.number:
            text = text[: claimed.start] + quoted.words + text[claimed.end :]
    return text


def _share_in(sentence: Passage, claim: Passage) -> float:
    found = sum(term.weight for term in claim.terms if sentence.has(term))
    found += sum(map(sentence.states, claim.quantities))
    total = sum(term.weight for term in claim.terms) + len(claim.quantities)
    return found / total if total else 0


def _whole_sentences(text: str) -> list[Span]:
    """With their stops, and not cut at an initial or a semicolon."""
    spans: list[Span] = []
    for start, end in sentences_of(text):
        if spans and _goes_on(text, spans[-1][1]):
            start = spans.pop()[0]
        spans.append((start, end))
    return [(start, end + len(text[end : end + 1].strip())) for start, end in spans]


def _goes_on(text: str, end: int) -> bool:
    if text[end] == ".":
        return bool(_ABBREVIATION.search(text, max(0, end - 6), end))
    # A title may have an exclamation mark in it.
    is_in_title = text.rfind("《", 0, end) > text.rfind("》", 0, end)
    return (text[end] in ";；" or is_in_title) and "\n" not in text[end : end + 2]


def _plain(text: str) -> str:
    for command, sign in _TEX.items():
        text = text.replace(command, sign)
    return " ".join(_MARKUP.sub("", text).split())
