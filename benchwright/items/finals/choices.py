"""Which of a question's options a reply chooses. It never guesses."""

import re
from collections.abc import Mapping

from benchwright.items.finals import prose
from benchwright.items.finals.notation import normalised
from benchwright.items.finals.quantities import Quantity, read_quantity
from benchwright.items.finals.statements import announced_in, own_part, unwrapped
from benchwright.text import WIDTH, fold

LETTERS = "ABCDEFGHIJ"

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
    r"|(?i:\bchoice here)|\\boxed\{(?:\\(?:text|textbf|mathrm|mathbf)\{)?)"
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
_MARKED = re.compile(r"(?<![A-Za-z])\(?(?P<letter>[A-J])(?:[.、:)]|(?= ?[^\x00-\x7f]))")
_SMALL = re.compile(
    r"(?<![\w.'’])[a-j](?=\)|[.、](?![a-z]\.)|\W*$)"
    r"|(?:(?<=option )|(?<=选项)|(?<=选))[a-j](?![a-z])"
)
_CAPITAL = re.compile(r"(?<![A-Za-z])[A-J]{1,10}(?![A-Za-z])")
# An announcement that none of the options is right.
_REJECTS_ALL = re.compile(
    r"\b(?:none|neither of|not (?:listed|among|given|one of|in the|provided)"
    r"|no (?:correct|option))\b"
    r"|有误|无解|没有正确|无正确|[都均]不|不在|无法确定",
    re.IGNORECASE,
)
_TURNS = re.compile(r"\b(?:but|however|actually|wait|instead)\b|但|然而|不过|其实|实际上", re.I)
_FIGURE = re.compile(r"(?<![a-z\d.])-?\d+(?:[.,/]\d+)*")


def options_in(question: str) -> dict[str, str]:
    """The options that a question lists, by letter."""
    text = _capitalised(question)
    marks = list[re.Match[str]]()
    for mark in _MARKED.finditer(text):
        if mark["letter"] == "A" and len(marks) < 2:
            marks = [mark]
        elif marks and mark["letter"] == LETTERS[len(marks) : len(marks) + 1]:
            marks.append(mark)
    if len(marks) < 2:
        return {}
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    return {
        mark["letter"]: text[mark.end() : end].strip().partition("\n")[0].strip(" ,;.。")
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


def chosen_in(
    reply: str, options: Mapping[str, str], *, question: str = "", finished: bool = True
) -> str:
    """Its letters in order, or none. Where the options are not known, any letter may be one."""
    text = own_part(reply, lambda part: bool(_chosen(part, options, question, finished=True)))
    if not reply.rstrip().endswith(text):
        # Only what it ran on into was cut off.
        finished = True
    return _chosen(text, options, question, finished=finished)


def _chosen(reply: str, options: Mapping[str, str], question: str, *, finished: bool) -> str:
    text = _with_labels_for_lookalikes(_capitalised(reply), options)
    stated = [m for m in _STATED.finditer(text) if not (_is_denied(m) or _is_supposed(m))]
    praised = [match for match in _PRAISED.finditer(text) if not _is_denied(match)]
    opening = _OPENS.match(text)
    announced = _announced_in_words(text[stated[-1].end() :] if stated else text, options)
    if announced is not None and (stated or announced or not praised):
        found = announced
    elif stated:
        found = _unless_hedged(stated[-1], options)
    elif praised:
        found = "".join(match["letters"] for match in praised)
    elif opening and not _is_denied(opening) and not _lists_options(text, opening):
        found = _unless_hedged(opening, options)
    else:
        found = _option_worded(text, options)
        if finished and not found:
            found = _by_wording(text, options, question)
    letters = _letters(found)
    return letters if set(letters) <= set(options or LETTERS) else ""


def _unless_hedged(match: re.Match[str], options: Mapping[str, str]) -> str:
    if _HEDGED.match(match.string, match.end()):
        return ""
    letters = match["letters"]
    if re.match(r"\([A-J]\) [A-J]", letters):
        # A label, and the start of its option's words.
        letters = letters[1]
    if set(_letters(letters)) <= set(options or LETTERS):
        return letters
    # Vitamin E, among four options.
    return _option_worded(letters, options)


def _with_labels_for_lookalikes(text: str, options: Mapping[str, str]) -> str:
    """With "(B)" for an option such as "I and II only", whose words would be read as letters."""
    lookalikes = {
        letter: words.translate(WIDTH).strip(" .。")
        for letter, words in options.items()
        if _CAPITAL.search(_capitalised(words))
    }
    for letter, words in _longest_first(lookalikes):
        label = rf"(?<![A-Za-z])\(?{letter}(?:[.、:)]|\b)[ *,:-]{{0,4}}"
        labelled = rf"{label}\(?(?i:{re.escape(words)})\)?(?![A-Za-z])"
        text = re.sub(labelled, f"({letter})", text)
    for letter, words in _longest_first(lookalikes):
        # A letter alone is a label, as the prompt asks for one.
        if len(words) > 1 and _CAPITAL.search(words):
            alone = (
                rf"(?<![A-Za-z(])(?<![A-Z], )(?<![A-Z] and )(?i:{re.escape(words)})"
                r"(?= *(?:$|[\n.。!*}]|,(?! ?[A-Z]\b| ?I)|is\b|are\b|because\b|[是为]))"
            )
            text = re.sub(alone, f"({letter})", text)
    return text


def _longest_first(options: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each letter with its option's words."""
    letters = sorted(options, key=lambda letter: -len(options[letter]))
    return [(letter, options[letter]) for letter in letters]


def _announced_in_words(text: str, options: Mapping[str, str]) -> str | None:
    """The option that it calls the answer, or "" if that is none of them. None if it calls none."""
    announced = announced_in(text)
    if not announced:
        return None
    # An option may have several sentences.
    rest = text[text.rfind(announced) :]
    for said in (rest, rest.partition("\n")[0], announced):
        if letter := _option_worded(said, options):
            return letter
    if _REJECTS_ALL.search(announced[:40]):
        return ""
    if _is_figure(announced) and len(_FIGURE.findall(_plain(_without_reason(announced)))) == 1:
        return _only_option_in(announced, options)
    return None


def _option_worded(text: str, options: Mapping[str, str]) -> str:
    """The option whose words are all of the text."""
    said = unwrapped(normalised(text)) or text
    wordings = {letter: unwrapped(normalised(words)) or words for letter, words in options.items()}
    # Case can matter: Co is cobalt, and CO a gas.
    same = [letter for letter, words in wordings.items() if words == said]
    same = same or [letter for letter, words in wordings.items() if fold(words) == fold(said)]
    if not same and (number := read_quantity(said)):
        same = [letter for letter, words in wordings.items() if _is_number(words, number)]
    return same[0] if len(same) == 1 and said else ""


def _is_number(words: str, number: Quantity) -> bool:
    own = read_quantity(words)
    return own is not None and own.value == number.value and number.unit in ("", own.unit)


def _capitalised(text: str) -> str:
    """A small letter counts where it is written as a label: "b)", "c." or "option d"."""
    return _SMALL.sub(lambda letter: letter[0].upper(), text.translate(WIDTH))


def _by_wording(text: str, options: Mapping[str, str], question: str) -> str:
    """The one option that the reply ends on, or leads with. One in its working is not chosen."""
    sentences = prose.sentences_of(text)
    if not sentences:
        return ""
    last = sentences[-1]
    if prose.is_working(last) and not prose.concludes(last):
        return _option_worded(sentences[0], options)
    named = _named(text, options)
    if len(named) == 1 or prose.concludes(last):
        letter = _only_option_in(last, options)
        if letter and not _repeats_question(last, options.get(letter, ""), question):
            return letter
    if len(named) != 1:
        return ""
    letter = named.pop()
    words = options.get(letter, "")
    for line in text.splitlines():
        is_alone = _option_worded(re.sub(r"^\W*[A-J][.、:)]", "", line), options) == letter
        if is_alone and not _TURNS.search(text.rpartition(line)[2]):
            return letter
    for at, sentence in enumerate(sentences[:-1]):
        if (at == 0 or prose.concludes(sentence)) and _only_option_in(sentence, options):
            later = " ".join(sentences[at + 1 :])
            if _TURNS.search(later) or _REJECTS_ALL.search(later) or announced_in(later):
                return ""
            is_result = prose.concludes(sentence) or _option_worded(sentence, options)
            if _is_figure(words) and (_FIGURE.search(later) or not is_result):
                return ""
            return letter
    return ""


def _repeats_question(sentence: str, words: str, question: str) -> bool:
    """Whether the option is a number that the question gives, and that the sentence only cites."""
    if not _is_figure(words) or prose.concludes(sentence) or "=" in sentence:
        return False
    return _FIGURE.findall(_plain(words))[0] in _FIGURE.findall(_plain(question))


def _named(text: str, options: Mapping[str, str]) -> set[str]:
    return {*_worded(text, options), *_lettered(text)}


def _only_option_in(sentence: str, options: Mapping[str, str]) -> str:
    """One that is a number must be the sentence's last, as the others lead up to that."""
    sentence = _without_reason(sentence)
    named = _named(sentence, options)
    if lettered := _lettered(sentence):
        return lettered[0] if len(named) == 1 else ""
    figures = _FIGURE.findall(_plain(sentence))
    for letter in list(named):
        own = _FIGURE.findall(_plain(options[letter]))
        if own and own[-1:] != figures[-1:]:
            named.remove(letter)
    if len(named) != 1 or prose.is_working(sentence):
        return ""
    letter = named.pop()
    said = _plain(sentence)
    words = _plain(options[letter]).strip(" .。!")
    after = said.rpartition(words)[2]
    before = said.rpartition(words)[0]
    # A result has little but its unit after it.
    if _is_figure(words) and len(re.findall(r"[a-z]+|[^\W\d]{2}", after.split(",")[0])) > 3:
        return ""
    if _TURNS.search(after) or re.search(r"\d ?(?:or|或者?|[-+*/×^]) ?$|\bif\b|如果", before):
        return ""
    return letter


def _without_reason(sentence: str) -> str:
    return re.split(r",? (?:because|since) |, as |,因为", sentence)[0]


def _is_figure(text: str) -> bool:
    return bool(_FIGURE.match(_plain(text).lstrip("$")))


def _plain(text: str) -> str:
    return fold(normalised(text))


def _letters(text: str) -> str:
    return "".join(sorted(set(text) & set(LETTERS)))


def _is_denied(match: re.Match[str]) -> bool:
    text = match.string
    start = match.start("letters")
    return bool(_DENIED.match(text, match.end("letters")) or _negated(text, start))


def _is_supposed(match: re.Match[str]) -> bool:
    text = match.string
    start = match.start()
    entails = match[0].startswith("选") and _ENTAILS.match(text, match.end())
    return bool(entails or _SUPPOSES.search(text[max(0, start - 30) : start].lower()))


def _negated(text: str, start: int) -> bool:
    return bool(_NEGATION.search(text[max(0, start - 20) : start].lower()))


def _lists_options(text: str, opening: re.Match[str]) -> bool:
    """A reply that goes through the options opens with the first, and has not chosen it."""
    alone = text[opening.end() :].lstrip(".。* ").startswith("\n")
    return _letters(opening["letters"]) == "A" and not alone and len(options_in(text)) > 1


def _worded(text: str, options: Mapping[str, str]) -> list[str]:
    said = _plain(text)
    wordings = {letter: _plain(words).strip(" .。!") for letter, words in options.items()}
    found = []
    # The longest first, so that "not safe" is not also read as "safe".
    for letter, words in _longest_first(wordings):
        pattern = re.compile(
            rf"(?<![a-z0-9])(?<!\d[.,/])(?<! -){re.escape(words)}(?![a-z0-9]|[.,/]\d)"
        )
        # A word such as "no" or 是 is in most sentences. It counts only as a clause of its own.
        slight = len(words) <= (3 if words.isascii() else 1) and not _is_figure(words)
        # "I only" is also how a sentence may begin.
        slight = slight or words == "i only"
        for match in pattern.finditer(said) if words else []:
            alone = re.fullmatch(r"\W*", said[: match.start()]) and re.match(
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
