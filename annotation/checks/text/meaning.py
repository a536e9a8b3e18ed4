"""Splitting a reference into claims, and choosing the quoted sentences that bear on each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotation.checks.text.passage import Passage
from annotation.checks.text.terms import Span, sentences_of
from benchwright.entailment import Pair
from benchwright.text import is_chinese, spoken_length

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
_ASKS = re.compile(r"(?i)[?？]|^(?:wh(?:o|at|en|ere|ich)|how|name)\b")
_CHINESE_BLANK = re.compile(
    r"什么时候|哪一?[年天]|哪[里儿]|何[时地]|谁|什么|多少|哪一?[个位些]?|几"
)
# A full stop after one of these ends no sentence.
_ABBREVIATION = re.compile(r"(?:\b[A-Z]|\b(?:Mr|Mrs|Ms|Dr|St|Jr|Sr|No|Inc|vs|e\.g|i\.e)) ?\Z")


@dataclass(frozen=True)
class Claim:
    # In the reference.
    span: Span
    # What the model reads.
    pair: Pair
    # The quoted sentence that has most of the claim's words, and their share.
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
    claims = [_claim(span, text, asked, sentences) for span, text in _stated(question, reference)]
    closest = sorted(claims, key=lambda claim: -claim.shared)[:_MOST_CLAIMS]
    return sorted(closest, key=lambda claim: claim.span)


def _stated(question: str, reference: str) -> Iterator[tuple[Span, str]]:
    prose = _CODE.sub(lambda code: "\n" * len(code[0]), Passage(reference).text)
    spans = _whole_sentences(prose)
    for number, (start, end) in enumerate(spans[: 5 * _MOST_CLAIMS]):
        if mark := _LIST_MARK.match(prose, start, end):
            start = mark.end()
        text = _plain(prose[start:end])
        length = spoken_length(text)
        if number == 0 and text and length <= _LONGEST_SHORT_ANSWER and _is_asked(question):
            yield (start, end), _with_question(question, text)
        elif length >= _SHORTEST_CLAIM and not text.endswith((":", "：")):
            yield (start, end), text[: len(text) * _LONGEST_CLAIM // length]


def _is_asked(question: str) -> bool:
    asks = _ASKS.search(question) or _CHINESE_BLANK.search(question)
    return bool(asks) and spoken_length(question) <= _LONGEST_QUESTION


def _with_question(question: str, answer: str) -> str:
    """A short answer claims nothing alone. In Chinese it takes the place of the question word."""
    question = _plain(question)
    blanks = list(_CHINESE_BLANK.finditer(question)) if is_chinese(question) else []
    if len(blanks) != 1 or "为什么" in question:
        return f"{question} {answer}"
    before, after = question[: blanks[0].start()], question[blanks[0].end() :]
    return f"{before}{answer.rstrip('。.')}{after.rstrip('?？呢 ')}"


def _claim(span: Span, text: str, question: Passage, sentences: list[Passage]) -> Claim:
    claim = Passage(text)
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
    return Claim(span, Pair(premise, text), sentences[ranked[0]].text, max(shares))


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
