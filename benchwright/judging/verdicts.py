"""Finding a judge's score in its reply, and keeping graded text from passing for one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchwright.notices import Notice
from benchwright.text import WIDTH

LOWEST = 1
HIGHEST = 10
# Raise it when a reply may be read otherwise. Stored replies are then read again.
READER_VERSION = 2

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
_VERDICT_HINT = re.compile(r"score|rating|overall|分|\[\\?\[", re.IGNORECASE)
_PAIR = re.compile(rf'"(?P<name>[^"\n]{{1,60}})"{_GAP}:{_GAP}{_VALUE}')
_CLAUSE_START = re.compile(r"(?:^|[\n.。!?;,{|(])[\s*_#>`-]*(?:(?:my|the|so|因此|所以)\s*)?$", re.I)
_NO_NUMBER = re.compile(
    rf'"(?:{_OVERALL}){_GAP}"{_GAP}:(?!{_GAP}(?:[{{\[]|{_VALUE}))[^,}}\n]*', re.I
)
# "Overall: 3 of the steps are wrong", and a list under the heading "Overall:".
_RUNS_ON = re.compile(r" *(?!分(?![钟析别])|points?\b|because\b|since\b|as\b)[^\W\d_]")
_LISTS = re.compile(r"[.)、] *[^\s\d]")
_LONGEST_DICTIONARY = 2000

_FIGURE = r"\d{1,9}(?:\.\d{1,9})?"
_DECIMAL_COMMA = re.compile(
    r"(?P<whole>(?:[:=|]|\bis|[为是])[ *\"\[]{0,6}\d{1,2}),(?P<decimals>\d{1,2})"
    r"(?= ?(?:$|[\n/}\]\"*|(。]|[.,](?!\d)|分(?!钟)|out of|points?\b))"
)
_OPERATOR = r"(?:[+*×x/÷·]|\\times|\\cdot|\\div|plus|minus|times)"
# It opens with a bracket, a name, or a number that is calculated with. In "3, as 1 + 1 = 2" and
# "3 (it says 1 + 1 = 3)", the sum is no working of the score.
_WORKING = re.compile(
    rf"(?P<label>(?:{_OVERALL}|{_PLAIN})[ *\"]{{0,4}}(?:[:=≈]|为|是| is)[ *\"$]{{0,4}})"
    rf"(?P<working>(?:{_FIGURE}[分%]?(?: ?\([^()=\n]{{1,30}}\))? ?(?:{_OPERATOR}|[-=≈]) ?(?=[\d(])"
    rf"|\(|\\frac|(?=[^\W\d]{{2,20}}(?:\(| ?\+|[*×]| [*×] )))"
    rf"(?:[^\n=≈,;。\"]|,(?= ?\d)|\n(?= *[=≈])|[=≈]){{0,300}})",
    re.IGNORECASE,
)
_RESULT = re.compile(
    rf"(?:[=≈]|\\approx)[ *$]{{0,4}}(?P<result>{_FIGURE}(?: ?/ ?10(?!\d))?)"
    r"(?![\d.]*\d| ?[-+×/%]| ?\* ?\d)"
)
_ROUNDED = re.compile(
    rf"{_FIGURE}分?[ ,(*]{{1,4}}(?:(?:which )?round(?:ed|s|ing)(?: up| down)? to "
    rf"|(?:四舍五入|取整)后?[为得到至取是:]{{0,2}} ?)(?P<rounded>{_FIGURE})\)?"
)
_OVERALL_CELL = re.compile(rf"(?:{_OVERALL})(?: ?\((?:1 ?- ?10|out of 10|满分10分?)\))?:?", re.I)
_SCORE_CELL = re.compile(rf"{_FIGURE}(?: ?/ ?\d{{1,3}})? ?分?")
_NOT_THE_SCORE = re.compile(r"reference|weight|max|out of$|参考|权重|满分$", re.IGNORECASE)
_OTHER_SCALE = re.compile(r"(?:1 ?- ?|out of |满分|/ ?)(?!10\b|10分)\d")
# In a sentence, or under a heading.
_IN_PROSE = re.compile(
    r"(?P<overall>(?:综合|总体|整体|最终|綜合|總體)(?:得分|评分|分数|評分)|总得?分"
    r"|(?:overall|final) (?:score|rating)"
    r"(?: (?:for|of) (?:the|this) (?:[\w\"]+ )?(?:answer|response))?)"
    r"[ *]{0,4}(?:(?:应该?|可以?)?(?:[评定给]?为|是|给)|is|of|would be|should be)?[ *:]{0,5}"
    rf"(?:\n[\s*]{{0,6}})?{_VALUE}(?!\d|\.\d|分?以[上下]| ?%| or )",
    re.IGNORECASE,
)
# What stands before a score that is not the graded answer's.
_OF_ANOTHER = re.compile(
    r"(?:(?:^|[\n.:;,(]|\b(?:while|whereas|and|but|that))[ *#]*(?:the|an?)? ?"
    r"(?:reference|(?:perfect|ideal|fully correct|better) (?:answer|response))"
    r"(?: answer| solution| itself|\"s)*"
    r"(?: (?:would|gets?|scores?|is rated|has|deserves|receives|earns|is an?)\b[^\n.,;]{0,30})?"
    r"|(?:^|[\n。:;,(]|而)[ *#]*"
    r"(?:参考|标准)答案(?:本身)?(?:的|可以?|能|应|会|则)?(?:得到?|评?为|是)?)"
    rf"(?: ?(?:{_OVERALL}|{_PLAIN}))?[为是]?[ *:]*\n?[ *]*$",
    re.IGNORECASE,
)
# What stands before a score that the answer might have had, or that is an example.
_HYPOTHETICAL = re.compile(
    r"(?:\b(?:if|had it|otherwise|would have|could|e\.g\.|for example|format|note:|p\.?s\.?:"
    r"|(?:it|that|this) would (?:get|score|earn|receive))"
    r"|如果|若|假如|否则|本可|例如|格式|注:|才能)"
    r"(?:(?!\bso\b|\btherefore\b|\bbut\b|因此|所以|但)[^\n.。!]){0,120}$",
    re.IGNORECASE,
)
# What stands before a score that the judge gives.
_GIVES = re.compile(
    r"\b(?:(?:i|we)(?:\"d| would| will)? (?:give|rate|score|assign|award)|final|overall|rating"
    r"|verdict|so|therefore|actually)\b|最终|综合|给|打|因此|所以",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"[%½]| ?(?:->|→)")
_REVISES = re.compile(
    r"reflection|revis|correction|reconsider|更正|修正为|调整|重新", re.IGNORECASE
)


@dataclass(frozen=True)
class Verdict:
    score: float
    # Whatever else the verdict's dictionary scores, by the judge's own names.
    dimensions: dict[str, float]


class Unreadable(Exception):
    """The reply holds no verdict that can be used. The message says why."""


def parse_verdict(reply: str, graded: Sequence[str] = ()) -> Verdict:
    """The last verdict in the reply, other than those that it quotes from the `graded` texts."""
    text = _simplified(reply)
    material = "\0".join(map(_simplified, graded))
    quotable = _normalised(material)
    bracketed = {match["score"] for match in _in_brackets(material)}
    found = [match for match in _in_brackets(text) if match["score"] not in bracketed]
    found += [match for match in _named(text) if not _is_quoted(match, quotable)]
    found = [match for match in found if not _OF_ANOTHER.search(_text_before(match))]
    # Saying what the score might have been does not overrule the verdict before it.
    found.sort(key=lambda match: match.start())
    found[1:] = [match for match in found[1:] if not _is_hypothetical(match)]
    formal = [match.start() for match in found if not _is_in_passing(match)]
    found = [match for match in found if not formal or match.start() <= formal[-1]]
    # A bare "score" may be a dimension's, so it counts only where nothing is called overall.
    overall = [match for match in found if match.re is _BRACKETED or match["overall"]]
    in_prose = [match for match in _in_prose(text) if not _is_quoted(match, quotable)]
    # A score in a sentence counts if there is no other, or if it corrects the one before it.
    if in_prose and (not overall or _REVISES.search(text, overall[-1].end(), in_prose[-1].start())):
        overall = in_prose
    if not overall and not found:
        raise Unreadable(Notice("The reply has no overall score of the judge's own."))
    last = (overall or found)[-1]
    score = _score(last)
    later_non_numbers = _NO_NUMBER.finditer(text, last.end())
    if score is None or any(_normalised(match[0]) not in quotable for match in later_non_numbers):
        raise Unreadable(
            Notice(
                "The overall score is not one number from %(lowest)s to %(highest)s.",
                lowest=LOWEST,
                highest=HIGHEST,
            )
        )
    dimensions = {}
    for pair in _PAIR.finditer(text, *_dictionary_around(last)):
        value = _score(pair)
        if value is not None and pair.start("score") != last.start("score"):
            dimensions[pair["name"].strip()] = value
    return Verdict(score, dimensions)


def defuse(text: str) -> str:
    """Change one character of anything like a verdict, so that a quote of it is not read as one.

    Stored replies are found by their prompt, so after a change here judges are called again.
    """
    folded = text.translate(_FOLD)
    characters = list(text)
    if not _VERDICT_HINT.search(folded):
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


def _simplified(text: str) -> str:
    """The text with decimal commas as points, sums as their results, and tables as lines."""
    # A full-width comma is never a decimal one.
    text = text.replace("，", ", ").translate(_FOLD)
    if not _VERDICT_HINT.search(text):
        return text
    text = _DECIMAL_COMMA.sub(r"\g<whole>.\g<decimals>", text)
    text = re.sub(r"(?:^[^\n|]*\|.*(?:\n|$))+", _table_as_line, text, flags=re.MULTILINE)
    text = _WORKING.sub(_result_of, text)
    return _ROUNDED.sub(r"\g<rounded>", text)


def _result_of(match: re.Match[str]) -> str:
    working = match["working"]
    # What comes after a full stop is another sentence.
    end = len(re.split(r"\.(?!\d)", working)[0])
    if re.match(r"(?:\d(?:\.\d+)?|10) ?/ ?10(?!\d| ?[-+*×])", working):
        # A score with its scale.
        return match[0]
    results = [each for each in _RESULT.finditer(working, 0, end) if _is_outermost(each)]
    if results and re.search(rf"{_OPERATOR}|-|frac|\d", working[: results[-1].start()]):
        label = re.sub(r"≈", "=", match["label"]).replace("$", "")
        return label + results[-1]["result"] + working[results[-1].end() :].lstrip("$")
    if re.match(rf"{_FIGURE} ?[+*×x÷] ?[\d(]", working):
        # A sum with no result. Writing it as a range makes `_score` refuse it.
        return f"{match['label']}0-0"
    return match[0]


def _is_outermost(result: re.Match[str]) -> bool:
    before = result.string[: result.start()]
    return before.count("(") == before.count(")")


def _table_as_line(table: re.Match[str]) -> str:
    """A Markdown table, followed by its overall score if it has just one."""
    rows = [
        [cell.strip(" *_`") for cell in line.strip().strip("|").split("|")]
        for line in table[0].splitlines()
        if re.search(r"\w", line)
    ]
    # The name is in the first column, or else in the first row.
    for lines in (rows, list(zip(*rows, strict=False))):
        for line in lines:
            if not any(map(_OVERALL_CELL.fullmatch, line[:2])):
                continue
            scores = [
                cell
                for heading, cell in zip(lines[0], line, strict=False)
                if _SCORE_CELL.fullmatch(cell)
                and not _NOT_THE_SCORE.search(heading)
                and not _OTHER_SCALE.search(heading)
            ]
            if len(scores) == 1:
                return f"{table[0]}\nOverall Score: {scores[0]}\n"
    return table[0]


def _in_prose(text: str) -> Iterator[re.Match[str]]:
    for match in _IN_PROSE.finditer(text):
        is_aside = _OF_ANOTHER.search(_text_before(match)) or _is_hypothetical(match)
        is_rule = match["range"] or re.match(r"分?[时的]| for the ref", text[match.end() :][:20])
        if not is_aside and not is_rule and not _begins_prose(match):
            yield match


def _text_before(match: re.Match[str]) -> str:
    """The words before a verdict, or before its dictionary."""
    start, end = _dictionary_around(match)
    if start == end:
        start = match.start()
    return match.string[max(0, start - 200) : start]


def _is_hypothetical(match: re.Match[str]) -> bool:
    return bool(_HYPOTHETICAL.search(_text_before(match)))


def _is_in_passing(match: re.Match[str]) -> bool:
    """Whether it is a bare [[9]] in a sentence that gives no verdict."""
    sentence = re.split(r"[\n.。!]", _text_before(match))[-1]
    if match["colon"] or not re.search(r"\w", sentence):
        return False
    return not _GIVES.search(sentence) and not _REVISES.search(sentence)


def _in_brackets(text: str) -> Iterator[re.Match[str]]:
    for match in _BRACKETED.finditer(text):
        # After a name or a bracket, it is an index in code.
        indexes = re.search(r"[A-Za-z0-9_)\]]$", text[max(0, match.start() - 1) : match.start()])
        if match["colon"] or not indexes:
            yield match


def _named(text: str) -> Iterator[re.Match[str]]:
    """Scores after a label, as in "Overall score: 8"."""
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
            counts = counts and all(earlier["quote"] for earlier in _NAMED.finditer(before))
        if counts:
            yield match


def _begins_prose(match: re.Match[str]) -> bool:
    """Whether the number starts a sentence or a list, and so is no score."""
    text = match.string
    end = match.end()
    listed = "\n" in match[0] and _LISTS.match(text, end)
    return not match["scale"] and bool(listed or _RUNS_ON.match(text, end))


def _is_quoted(match: re.Match[str], quotable: str) -> bool:
    """Whether the judge only repeats this from the texts that it was grading."""
    start, end = _dictionary_around(match)
    words = match.string[start:end] if start < end else match[0]
    return bool(re.search(rf"{re.escape(_normalised(words))}(?!(?<=\d)\.?\d)", quotable))


def _dictionary_around(match: re.Match[str]) -> tuple[int, int]:
    """The span of the braces that enclose the match. (0, 0) if there are none."""
    text = match.string
    depth = 0
    for start in range(match.start() - 1, max(-1, match.start() - _LONGEST_DICTIONARY), -1):
        depth += {"{": 1, "}": -1}.get(text[start], 0)
        if depth == 1:
            end = text.find("}", match.end())
            return start, match.end() if end < 0 else end + 1
    return 0, 0


def _normalised(text: str) -> str:
    return re.sub(r'[\s"*_`\\]+', "", text).replace("∶", ":").replace("꞊", "=").lower()


def _score(match: re.Match[str]) -> float | None:
    scale = re.sub(r"\D", "", match["scale"] or str(HIGHEST))
    score = float(match["score"])
    if match["range"] or _UNFINISHED.match(match.string, match.end("score")):
        return None
    if int(scale) != HIGHEST or not LOWEST <= score <= HIGHEST:
        return None
    return score
