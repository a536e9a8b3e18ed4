"""Which of a question's options a reply chooses. It never guesses."""

import re
from collections.abc import Mapping

from benchwright.text import WIDTH, fold

LETTERS = "ABCDEFGHIJ"

# A reply ends on its choice, and the patterns below must not crawl through a whole book.
_LONGEST = 20_000
_LETTER = r"[(\[【]?[A-J][)\]】]?"
_AND = r"\s?(?:[,、.&/]|and|和|与|及)?\s?"
# Not the article, the pronoun or the start of a word.
_ENDS = r"(?![A-Za-z'’+#]|(?<=[AI]) (?!is\b|because\b|as\b|since\b|and\b|or\b)[a-z])"
_RUN = rf"(?<![A-Za-z])(?P<letters>{_LETTER}(?:{_AND}{_LETTER}){{0,9}}){_ENDS}"
_GAP = r"[\s:*_`\"“「$】>]{0,6}"
_NOUN = rf"(?:(?i:option|choice|letter)s?|选项)?{_GAP}"
_STATED = re.compile(
    r"(?:答案|(?:正确|合适|恰当|最佳|最好|最安全|符合题意)的?(?:选项|选择|说法|做法|一项|是)|结论|的选项(?=是|为)"
    r"|(?<![不别没])(?<!不[能会应该要可])(?<!不应该)(?:选择?)(?!项)|答(?=:)"
    r"|(?i:\banswers?|\b(?:correct|right|best|safest|appropriate) (?:option|choice|one)s?"
    r"|\bmy choice|\bi(?: would| will|'d|'ll)? (?:choose|pick|select|go with))"
    r"|(?:所以|因此|(?i:\bso|\btherefore|\bthus)),?(?=\s?\(?[A-J]\)?[.。]?$)"
    r"|(?i:\bchoice here)|\\boxed\{(?:\\text\{)?)"
    rf"{_GAP}(?:应该|应当|应|就|只能)?(?:是|为|选择?|有|(?i:is|are|would be|should be|must be))?"
    rf"{_GAP}{_NOUN}{_RUN}"
)
_PRAISED = re.compile(
    rf"{_RUN}{_GAP}(?:选?项)?{_GAP}(?:(?:才?是|为)?(?:正确|对的|最佳|最合适)"
    r"|(?:is|are) (?:the )?(?:correct|right|best|safest|answer)\b)"
)
_OPENS = re.compile(
    rf"[\s*_`#>\"“]*{_NOUN}{_RUN}(?=\s*$|\s*\n|[.。,:、)*!]|(?<=[)\]】])|\s*[^\x00-\x7f])"
)
_MENTIONED = re.compile(rf"(?:(?i:option|choice) |选项|(?=\([A-J]\))|(?=[A-J](?:选?项|\. ))){_RUN}")
_HEDGED = re.compile(rf"\s?,?\s?(?:or|或者?是?|还是)\s?{_NOUN}{_LETTER}(?![A-Za-z])")
_DENIED = re.compile(
    r"[\s*]*(?:选?项)?(?:是|也)?(?:不|错|并不)|[\s*]*(?:is|are) (?:not|wrong|incorrect|false)\b"
)
_NEGATION = re.compile(
    r"(?:\bnot|n't|\bnever|\bneither|\bnor|不是|不选"
    r"|不会|不能|不要|不应该?|并非|排除)\W{0,3}\w{0,7}\W{0,2}$"
)
# "If the answer is A", or 选A会…, weighs an option and does not choose it.
_SUPPOSES = re.compile(
    r"(?:如果|若|假如|假设|要是|有人|很多人|\b(?:if|some|many|people|might|maybe)\b)[^。.,:;\n]{0,24}$"
)
_ENTAILS = re.compile(r"(?:选?项)?(?:的话|则会|会|可能)")
_RUNS_ON = re.compile(r"\S\s*\n(?:Question|问题)[:：]")
_MARKED = re.compile(r"(?<![A-Za-z])\(?([A-J])(?:[.、:)]|(?= ?[^\x00-\x7f]))")
_SMALL = re.compile(
    r"(?<![\w.'’])[a-j](?=\)|[.、](?![a-z]\.)|\W*$)"
    r"|(?:(?<=option )|(?<=选项)|(?<=选))[a-j](?![a-z])"
)
_SENTENCES = re.compile(r"[。!\n]|\.\s")
_CONCLUDES = re.compile(
    r"因此|所以|综上|故|答案|\b(?:therefore|thus|so|hence|answer)\b", re.IGNORECASE
)


def options_in(question: str) -> dict[str, str]:
    """The options that a question lists, by letter."""
    text, marks = _capitalised(question), list[re.Match[str]]()
    for mark in _MARKED.finditer(text):
        if mark[1] == "A" and len(marks) < 2:
            marks = [mark]
        elif marks and mark[1] == LETTERS[len(marks) : len(marks) + 1]:
            marks.append(mark)
    if len(marks) < 2:
        return {}
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    return {
        mark[1]: text[mark.end() : end].strip().partition("\n")[0].strip(" ,;.。")
        for mark, end in zip(marks, ends, strict=True)
    }


def key_in(reference: str, options: Mapping[str, str]) -> str:
    """The letters that a reference names, if it is the key to a choice."""
    text = reference.translate(WIDTH).strip()
    if re.fullmatch(r"\W*[A-H]\W*", text):
        return _letters(text)
    stated = options and (_OPENS.match(text) or _STATED.search(text))
    letters = _letters(stated["letters"]) if stated else ""
    # "A. …; B. …" answers the parts of a question.
    return letters if set(letters) <= options.keys() and len(options_in(text)) < 2 else ""


def chosen_in(reply: str, options: Mapping[str, str]) -> str:
    """Its letters in order, or none. Where the options are not known, any letter may be one."""
    # A model that was shown examples may go on to ask, and answer, a question of its own.
    if runs_on := _RUNS_ON.search(reply):
        reply = reply[: runs_on.start() + 1]
    text = _capitalised(reply.strip()[-_LONGEST:])
    stated = [m for m in _STATED.finditer(text) if not (_is_denied(m) or _is_supposed(m))]
    praised = [match for match in _PRAISED.finditer(text) if not _is_denied(match)]
    opening = _OPENS.match(text)
    if stated:
        found = "" if _HEDGED.match(text, stated[-1].end()) else stated[-1]["letters"]
    elif praised:
        found = "".join(match["letters"] for match in praised)
    elif opening and not _is_denied(opening) and not _lists_options(text, opening):
        found = "" if _HEDGED.match(text, opening.end()) else opening["letters"]
    else:
        found = _by_wording(text, options)
    letters = _letters(found)
    return letters if set(letters) <= set(options or LETTERS) else ""


def _capitalised(text: str) -> str:
    """A small letter counts where it is written as a label: "b)", "c." or "option d"."""
    return _SMALL.sub(lambda letter: letter[0].upper(), text.translate(WIDTH))


def _by_wording(text: str, options: Mapping[str, str]) -> str:
    """The one option that the reply names, or else the one that its conclusion names."""
    last = next((each for each in reversed(_SENTENCES.split(text)) if each.strip()), "")
    for part in [text, *([last] if _CONCLUDES.search(last) else [])]:
        if len(named := {*_worded(part, options), *_lettered(part)}) == 1:
            return named.pop()
    return ""


def _letters(text: str) -> str:
    return "".join(sorted(set(text) & set(LETTERS)))


def _is_denied(match: re.Match[str]) -> bool:
    text, start = match.string, match.start("letters")
    return bool(_DENIED.match(text, match.end("letters")) or _negated(text, start))


def _is_supposed(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    entails = match[0].startswith("选") and _ENTAILS.match(text, match.end())
    return bool(entails or _SUPPOSES.search(text[max(0, start - 30) : start].lower()))


def _negated(text: str, start: int) -> bool:
    return bool(_NEGATION.search(text[max(0, start - 20) : start].lower()))


def _lists_options(text: str, opening: re.Match[str]) -> bool:
    """A reply that goes through the options opens with the first, and has not chosen it."""
    alone = text[opening.end() :].lstrip(".。* ").startswith("\n")
    return _letters(opening["letters"]) == "A" and not alone and len(options_in(text)) > 1


def _worded(text: str, options: Mapping[str, str]) -> list[str]:
    said, wordings = (
        fold(text),
        {k: fold(v).strip(" .。!") for k, v in options.items() if v.strip()},
    )
    found = []
    # The longest first, so that "not safe" is not also read as "safe".
    for letter, words in sorted(wordings.items(), key=lambda option: -len(option[1])):
        pattern = re.compile(rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9]|\.\d)")
        # A word such as "no" or 是 is in most sentences. It counts only as a clause of its own.
        slight = len(words) <= (3 if words.isascii() else 1) and not words.isdigit()
        for match in pattern.finditer(said) if words else []:
            alone = not re.search(r"\w", said[: match.start()]) and re.match(
                r"的?\s*(?:[^\w\s]|$)", said[match.end() :]
            )
            negated = _negated(said, match.start()) or said[: match.start()].endswith(("不", "没"))
            if (alone or not slight) and not negated and not _DENIED.match(said, match.end()):
                found.append(letter)
        said = said if slight or not words else pattern.sub(" … ", said)
    return found


def _lettered(text: str) -> list[str]:
    mentions = [match for match in _MENTIONED.finditer(text) if not _is_denied(match)]
    # An empty entry keeps a hedged mention from being the only one.
    return ["" if _HEDGED.match(text, m.end()) else _letters(m["letters"]) for m in mentions]
