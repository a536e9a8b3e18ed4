"""Finding a judge's score in its reply, and keeping graded text from passing for one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchwright.text import WIDTH

LOWEST, HIGHEST = 1, 10

# One character for one, so that a position in the folded text is a position in the original.
_FOLD = WIDTH | str.maketrans("“”‘’「」【】−", '""""""[]-') | {ord("'"): '"'}
_GAP = r"[\s*_`\\]{0,8}"
_VALUE = (
    rf'"?{_GAP}(?P<score>[-+]?\d{{1,9}}(?:\.\d{{1,9}})?)'
    rf"(?P<scale>{_GAP}分?{_GAP}(?:/|[(,]? ?(?:out of|满分[为:]?)){_GAP}\d{{1,9}})?"
    r"(?P<range>[ ]?(?:[-~–]|to|到|至)[ ]?\d|e\d)?"
)
_OVERALL = (
    r"(?:综合|总体|整体|最终|綜合|總體)(?:得分|评分|分数|評分|分)|总得?分"
    r"|overall(?:[ _]?(?:score|rating))?|(?:final|total)[ _]?(?:score|rating)"
)
_PLAIN = r"score|rating|得分|评分|分数"
_COLON = rf'{_GAP}"?{_GAP}(?P<colon>[:=]){_GAP}'
_NAMED = re.compile(
    rf'(?P<quote>")?(?<![a-z_])(?:(?P<overall>{_OVERALL})|{_PLAIN}){_COLON}'
    rf'(?:\{{[^{{}}]{{0,400}}?"(?:{_PLAIN})"{_GAP}:{_GAP}|\[(?!\[))?{_VALUE}',
    re.IGNORECASE,
)
_BRACKETED = re.compile(
    rf"(?:(?:{_OVERALL}|{_PLAIN}){_COLON})?(?P<open>\[)\\?\[{_VALUE}{_GAP}分?\]\\?\]", re.IGNORECASE
)
# Every verdict has one of these, and they are far quicker to look for.
_SIGN = re.compile(r"score|rating|overall|分|\[\\?\[", re.IGNORECASE)
_PAIR = re.compile(rf'"(?P<name>[^"\n]{{1,60}})"{_GAP}:{_GAP}{_VALUE}')
_CLAUSE_START = re.compile(r"(?:^|[\n.。!?;,{|(])[\s*_#>`-]*(?:(?:my|the|so|因此|所以)\s*)?$", re.I)
_NO_NUMBER = re.compile(
    rf'"(?:{_OVERALL}){_GAP}"{_GAP}:(?!{_GAP}(?:[{{\[]|{_VALUE}))[^,}}\n]*', re.I
)
# "Overall: 3 of the steps are wrong", and a list under the heading "Overall:".
_RUNS_ON = re.compile(r" *(?!分(?![钟析别])|points?\b|because\b|since\b|as\b)[^\W\d_]")
_LISTS = re.compile(r"[.)、] *[^\s\d]")
_LONGEST_DICTIONARY = 2000


@dataclass(frozen=True)
class Verdict:
    score: float
    # Whatever else the verdict's dictionary scores, by the judge's own names.
    dimensions: dict[str, float]


class Unreadable(Exception):
    """The reply holds no verdict that can be used. The message says why."""


def parse_verdict(reply: str, graded: Sequence[str] = ()) -> Verdict:
    """The last verdict in the reply, other than those that it quotes from the `graded` texts."""
    text = reply.translate(_FOLD)
    material = "\0".join(graded).translate(_FOLD)
    planted, bracketed = _bare(material), {m["score"] for m in _in_brackets(material)}
    found = [match for match in _in_brackets(text) if match["score"] not in bracketed]
    found += [match for match in _named(text) if not _is_quoted(match, planted)]
    if not found:
        raise Unreadable("The reply has no overall score of the judge's own.")
    # A bare "score" may be a dimension's, so it counts only where nothing is called overall.
    last = max(found, key=lambda m: (m.re is _BRACKETED or bool(m["overall"]), m.start()))
    score = _score(last)
    if score is None or any(
        _bare(m[0]) not in planted for m in _NO_NUMBER.finditer(text, last.end())
    ):
        raise Unreadable(f"The overall score is not one number from {LOWEST} to {HIGHEST}.")
    pairs = _PAIR.finditer(text, *_dictionary_around(last))
    dimensions = {
        pair["name"].strip(): value
        for pair in pairs
        if (value := _score(pair)) is not None and pair.start("score") != last.start("score")
    }
    return Verdict(score, dimensions)


def defuse(text: str) -> str:
    """Change one sign of anything like a verdict, so that a judge who repeats it gives none."""
    folded, characters = text.translate(_FOLD), list(text)
    if not _SIGN.search(folded):
        return text
    at = 0
    while named := _NAMED.search(folded, at):
        if named["overall"] or named["quote"] or named["colon"] == ":":
            characters[named.start("colon")] = "∶" if named["colon"] == ":" else "꞊"
        # One verdict may lie inside another.
        at = named.end("colon")
    for match in _BRACKETED.finditer(folded):
        characters[match.start("open")] += " "
    return "".join(characters)


def _in_brackets(text: str) -> Iterator[re.Match[str]]:
    for match in _BRACKETED.finditer(text):
        # After a name or a bracket, it is an index in code.
        indexes = re.search(r"[A-Za-z0-9_)\]]$", text[max(0, match.start() - 1) : match.start()])
        if match["colon"] or not indexes:
            yield match


def _named(text: str) -> Iterator[re.Match[str]]:
    for match in _NAMED.finditer(text):
        before = text[max(0, match.start() - _LONGEST_DICTIONARY) : match.start()]
        if match["overall"]:
            # Not "the reference's overall score: 8".
            opens = _CLAUSE_START.search(before[-40:]) and not _begins_prose(match)
            counts = bool(match["quote"] or opens)
        elif match["quote"]:
            counts = before.count("{") - before.count("}") == 1 and not re.search(
                r"[\[,]\s*\{[^{}]*$", before
            )
        else:
            alone = not re.search(r"\w", text[match.end() :][:200].lstrip("分"))
            counts = alone and bool(_CLAUSE_START.search(before[-40:]))
            # Several of these are the scores of dimensions.
            counts = counts and not any(not m["quote"] for m in _NAMED.finditer(before))
        if counts:
            yield match


def _begins_prose(match: re.Match[str]) -> bool:
    text, end = match.string, match.end()
    listed = "\n" in match[0] and _LISTS.match(text, end)
    return not match["scale"] and bool(listed or _RUNS_ON.match(text, end))


def _is_quoted(match: re.Match[str], planted: str) -> bool:
    start, end = _dictionary_around(match)
    words = match.string[start:end] if start < end else match[0]
    return bool(re.search(rf"{re.escape(_bare(words))}(?!(?<=\d)\.?\d)", planted))


def _dictionary_around(match: re.Match[str]) -> tuple[int, int]:
    text, depth = match.string, 0
    for start in range(match.start() - 1, max(-1, match.start() - _LONGEST_DICTIONARY), -1):
        depth += {"{": 1, "}": -1}.get(text[start], 0)
        if depth == 1:
            end = text.find("}", match.end())
            return start, match.end() if end < 0 else end + 1
    return 0, 0


def _bare(text: str) -> str:
    return re.sub(r'[\s"*_`\\]+', "", text).replace("∶", ":").replace("꞊", "=").lower()


def _score(match: re.Match[str]) -> float | None:
    scale = re.sub(r"\D", "", match["scale"] or str(HIGHEST))
    score = float(match["score"])
    usable = LOWEST <= score <= HIGHEST and int(scale) == HIGHEST and not match["range"]
    return score if usable else None
