"""Words that tie an answer to the day on which it was written."""

import re

from annotation.checks.text.terms import Span, sentences_of

_RELATIVE = re.compile(
    r"现任|现年|今年|去年|明年|本赛季|上赛季|最新[的一款版]|距今(?:已有?)?\d{1,3}年"
    r"|\b(?:this|last|next) (?:year|season)\b|\bincumbent\b|\blatest\b|\bnewest\b"
    r"|\bcurrent (?:president|prime minister|ceo|champion|record|price|population|version|holder)"
    r"|\b[Tt]he current (?-i:[A-Z])\w+|\bis (?:now )?\d{1,3} years old",
    re.IGNORECASE,
)
# These are common in any prose, and count only beside a figure or a record.
_NOW = re.compile(
    r"目前|迄今|至今|现今|\b(?:currently|at present|to date|so far|as of (?:now|today))\b",
    re.IGNORECASE,
)
_CHANGEABLE = re.compile(r"\d|最[大高多快长新]|第一|[纪记]录|\b(?:\w{3,}est|most|record)\b")
_DATED = re.compile(
    r"(?:截[至止]到?|到)\s?(?:19|20)\d\d|(?:19|20)\d\d\s?年"
    r"|\b(?:as of|in|by|until) (?:\w+ ){0,2}(?:19|20)\d\d",
    re.IGNORECASE,
)
# A puzzle sets its own present: 小明今年 8 岁.
_PUZZLE = re.compile(r"\d|[二两三四五六七八九十][岁年倍]")
# In a story or a letter, "this year" is no claim.
_MAX_LENGTH = 400


def undated_words(question: str, reference: str) -> list[Span]:
    """The spans of words such as "this year", unless either text says which year it means."""
    if len(reference) > _MAX_LENGTH or _DATED.search(question) or _DATED.search(reference):
        return []
    spans = []
    for start, end in sentences_of(reference):
        found = list(_RELATIVE.finditer(reference, start, end))
        if _CHANGEABLE.search(reference, start, end):
            found += _NOW.finditer(reference, start, end)
        spans += [each.span() for each in found]
    if _PUZZLE.search(question):
        return [
            (start, end) for start, end in sorted(spans) if reference[start:end] not in question
        ]
    if not spans and len(reference) < 60 and _RELATIVE.search(question):
        # A bare name goes out of date too, if it answers "Who is the current champion?".
        return [(0, len(reference))]
    return sorted(spans)
