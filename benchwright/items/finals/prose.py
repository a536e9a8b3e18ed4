"""The answer inside a sentence. The key plays no part in finding it."""

import re

from benchwright.items.finals.notation import normalised
from benchwright.items.finals.numerals import date_in
from benchwright.items.finals.quantities import NUMBER, with_digits
from benchwright.items.finals.statements import unwrapped
from benchwright.text import HAN

# Characters in a sentence.
_LONGEST = 1000
_SENTENCE_END = re.compile(r"(?<=[。！？\n])|(?<=[.!?])(?<![A-Z]\.)(?<![A-Z][a-z]\.)\s+(?![a-z])")
_COURTESY = re.compile(
    r"\W*(?:(?:I )?hope|let me know|feel free|希望|如果?(?:你|您|还)?有(?:其他|任何|疑问))",
    re.IGNORECASE,
)
_WORKING = re.compile(
    r"^(?-i:[B-J]):|^\W*(?:first|next|now (?:for|let)|step \d|suppose|assume|given"
    r"|we (?:know|start|begin))\b"
    r"|\b(?:let(?:'s| us| me)|(?:we|I) (?:still |now |also )?(?:need|have|want) to|it first"
    r"|(?:at|a|my) first|to (?:start|begin) with|consider)\b|[:：?？,，]$"
    r"|\b(?:and|to|the|of|then)$|(?:\.\.\.|…)$"
    r"|首先|接下来|下一步|假设|已知|我们(?:还?需要|先|来)|(?<!优)先(?:算|求|看|考虑)",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"因此|所以|综上|故|可见|答案|\b(?:therefore|thus|so|hence|answer|in conclusion)\b",
    re.IGNORECASE,
)
_OPENS_CONCLUSION = re.compile(
    r"^(?:(?:so|therefore|thus|hence)\b|因此|所以|故),? ?", re.IGNORECASE
)
_HEDGES = re.compile(
    r"\b(?:or|maybe|perhaps|possibly|might|could|either|but|though|although|unless|wrong"
    r"|incorrect|wait|actually)\b|或|可能|也许|但|不对|错",
    re.IGNORECASE,
)
_TURNS = re.compile(r"\b(?:however|instead|rather|no)\b|然而|不过|其实|实际上", re.IGNORECASE)
_DENIES = re.compile(
    r"\b(?:not|no|never|cannot|neither|than|least|most|between|except|without)\b|n['’]t"
    r"|\b(?:over|under|above|below|up to|nearly|almost|half of|twice|root of|square of) [$\d]"
    r"|[<>≤≥≠]|不|没|并非|无法|至少|至多|最[多少]|超过|[大小多少高低]于|根号",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"(?:,| -|—| ?;) ?(?=(?:so|which|as|since|because|including|in total|altogether|i\.e|that is"
    r"|meaning|not|the|an?)\b|即|也就是|所以|因为|因此|这|其中|而不是)| (?=because|since)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    rf"(?: |(?<=[{HAN}\d]))\((?P<words>[^()]*(?:[=×*≈{HAN}]|[A-Za-z]{{3}})[^()]*)\)$"
)
# An aside that is part of the number.
_QUALIFIES = re.compile(r"base|binary|octal|hex|进制|illion|thousand|[万亿]|sqrt|\\|\bBC")
_COPULA = re.compile(r"\b(?:is|are|was|were|equals)\b:?|(?<![因认作成称行])为|[是叫]做?|称为|等于")
_RESULT_VERB = re.compile(
    r"\b(?:is|are|was|were|be|equals?|(?:comes?|came|amounts?) to|totals?|total of|costs?|gives?"
    r"|gets?|makes?|earns?|pays?|needs?|takes?|has|have|leaves?)\b|[是为得剩需共]|等于",
    re.IGNORECASE,
)
_PLACES_THE_NUMBER = re.compile(r"\b(?:after|for|in|on|at|from|with|of|over|each|per)\b")
_SMALL_WORDS = {"the", "what", "which", "who", "how", "and", "for", "that", "this", "was", "are"}


def sentences_of(text: str) -> list[str]:
    """Without a polite ending."""
    sentences = [each.strip() for each in _SENTENCE_END.split(text) if re.search(r"[^\W¹²³]", each)]
    while sentences and _COURTESY.match(sentences[-1]):
        sentences.pop()
    return sentences


def is_working(sentence: str) -> bool:
    """Whether it is a step on the way, or leads on to one."""
    return bool(_WORKING.search(sentence))


def concludes(sentence: str) -> bool:
    return bool(_CONCLUDES.search(sentence))


def result_in(text: str, question: str) -> str:
    """What a reply that announces no answer comes to: in its last sentence, or else its first."""
    sentences = sentences_of(text)
    if not sentences or is_working(sentences[-1]):
        return ""
    last = sentences[-1]
    if len(sentences) == 1:
        return _result_of(last, question)
    if text.rstrip().endswith(f"\n{last}") and re.fullmatch(r"[!-~]{1,20}", last):
        return unwrapped(last)
    if opening := _opening_result(sentences, question):
        return opening
    is_on_the_question = _repeats(_COPULA.split(last)[0], question)
    if re.search(r"\d", last) or concludes(last) or is_on_the_question:
        return _result_of(last, question)
    return ""


def _opening_result(sentences: list[str], question: str) -> str:
    """As in "The capital is Canberra. It lies inland.", where the rest only adds to it."""
    first = normalised(sentences[0])
    later = " ".join(sentences[1:])
    if is_working(first) or _HEDGES.search(later) or _TURNS.search(later) or concludes(later):
        return ""
    result = _result_of(first, question)
    if not result or not _repeats(_without_figures(first, result), question):
        return ""
    given = _figures(normalised(question))
    if _figures(result) and (_figures(later) - given or _figures(result) <= given):
        return ""
    return result


def _without_figures(sentence: str, result: str) -> str:
    """The words that say what the result is of. Those after a number are among them."""
    if _figures(result):
        return NUMBER.sub("", sentence)
    return sentence.replace(result, "")


def _result_of(sentence: str, question: str) -> str:
    sentence = unwrapped(sentence)
    if len(sentence) > _LONGEST or (len(sentence) > 20 and sentence in question):
        return ""
    sentence = normalised(sentence)
    result = next((each for each in _results(sentence, question) if not _is_clause(each)), "")
    # A number that the question gives is mostly repeated on the way to something else.
    is_given = _figures(result) and _figures(result) <= _figures(normalised(question))
    if is_given and concludes(sentence.rpartition(result)[2]):
        return ""
    return result


def _is_clause(result: str) -> bool:
    """Whether it has too many words to be a short answer."""
    words = re.findall(f"[A-Za-z]{{2,}}|[{HAN}]{{1,2}}", result)
    return len(words) > (10 if re.match(r"\W?\d", result) else 6)


def readings(answer: str, question: str) -> list[str]:
    """The answer as it stands, and without the words around it."""
    found = [answer]
    text = normalised(answer)
    aside = _ASIDE.search(text)
    if aside and not _HEDGES.search(aside["words"]) and not _QUALIFIES.search(aside["words"]):
        text = text[: aside.start()]
        found.append(text)
    remark = _REMARK.search(text)
    if remark and not _HEDGES.search(text, remark.end()):
        head = text[: remark.start()]
        rest = text[remark.end() :]
        # In "12, so the total is 15", the answer is not yet given.
        goes_on = re.match(r"so\b|所以|因此|the\b|an?\b", rest) and _figures(rest) - _figures(head)
        if not goes_on:
            text = head
            found.append(text)
    stance = re.match(r"(?P<word>yes|no), (?:it|they|there|he|she)\b", text, re.IGNORECASE)
    if stance and not _HEDGES.search(text):
        found.append(stance["word"])
    if approximated := re.fullmatch(r"(?P<exact>[^≈]+)≈ ?-?[\d.]+", text):
        found.append(approximated["exact"])
    if not is_working(text):
        found += _results(text, question)
    return list(dict.fromkeys(unwrapped(each) for each in found))


def _results(sentence: str, question: str) -> list[str]:
    """What follows its last equals sign, or its one new number, or what its verb points to."""
    if _DENIES.search(sentence) or re.match(r"if\b|如果|若", sentence, re.IGNORECASE):
        return []
    found = []
    if not _HEDGES.search(sentence):
        in_figures = sentence if _figures(sentence) else with_digits(sentence)
        number = _after_equals(sentence, question) or _resulting_number(in_figures, question)
        found.append(date_in(sentence) or number)
    found.append(_beside_the_verb(sentence, question))
    if concluded := _OPENS_CONCLUSION.match(sentence):
        found.append(sentence[concluded.end() :])
    return [each for each in found if each]


def _after_equals(sentence: str, question: str) -> str:
    sides = [side.strip() for side in re.split(r"[=≈]", sentence)]
    if len(sides) < 2:
        return ""
    result = _resulting_number(sides[-1], question) or sides[-1]
    variable = re.search(rf"(?:^|[a-z]{{2}} |[,:] ?|[{HAN}] ?)(?P<name>[A-Za-z])$", sides[-2])
    if variable:
        # Several values are several answers, as in "x = 1, y = 2".
        is_one_of_several = len(sides) > 2 and re.search(r"(?:[,;、和]| and) ?\w$", sides[-2])
        return "" if is_one_of_several else f"{variable['name']} = {result}"
    # "2x = 10" has yet to be solved.
    is_unsolved = re.search(r"(?<![A-Za-z\\])[a-z](?![A-Za-z'’])(?<! a)(?!(?<=\d x) \d)", sides[-2])
    return "" if is_unsolved and len(sides) == 2 else result


def _beside_the_verb(sentence: str, question: str) -> str:
    """The "Canberra" of "The capital is Canberra", and of "Canberra is the capital"."""
    verbs = list(_COPULA.finditer(sentence))
    if len(verbs) != 1:
        return ""
    subject = sentence[: verbs[0].start()].strip()
    complement = sentence[verbs[0].end() :].strip()
    if not subject or _HEDGES.search(subject):
        return ""
    is_asked_for = _words(complement) and _words(complement) <= _words(question)
    if is_asked_for and not _repeats(subject, question):
        return _OPENS_CONCLUSION.sub("", subject)
    return re.sub(r"^(?:[a-z]+ (?:by|in)|called|named|in) ", "", complement)


def _resulting_number(clause: str, question: str) -> str:
    """With the words after it, which may be its unit."""
    numbers = list(NUMBER.finditer(clause))
    if re.search("[=≈]", clause) or not all(_stands_alone(number) for number in numbers):
        return ""
    if len(numbers) > 1:
        # In "the 3 boxes hold 15 pens", the 3 is the question's.
        asked = _figures(normalised(question))
        new = [number for number in numbers if not _figures(number[0]) <= asked]
        numbers = _after_the_verb(new or numbers)
        if not numbers or _is_listed(numbers[0]):
            return ""
    if len(numbers) != 1:
        return ""
    number = numbers[0]
    if clause == f"{number[0]}!":
        # A factorial.
        return ""
    after = re.split(r"[,;:(!]", clause[number.end() :])[0]
    if following := NUMBER.search(after):
        after = _PLACES_THE_NUMBER.split(after[: following.start()])[0]
    return (number[0] + after).strip()


def _after_the_verb(numbers: list[re.Match[str]]) -> list[re.Match[str]]:
    """Of several, the last, if it alone follows a verb that gives a result."""
    if len(numbers) == 1:
        return numbers
    clause = numbers[0].string
    if _RESULT_VERB.search(clause, 0, numbers[0].start()):
        return []
    if _RESULT_VERB.search(clause, numbers[-2].end(), numbers[-1].start()):
        return numbers[-1:]
    return []


def _is_listed(number: re.Match[str]) -> bool:
    """As in "2 and 5", "3 to 5" or "2 hours 30 minutes"."""
    joint = rf" ?(?:[,、和到至]|and|to|hours?|feet|[{HAN}]{{1,2}}(?<![是为有共得剩需要])) ?"
    before = number.string[: number.start()]
    after = number.string[number.end() :]
    return bool(re.search(rf"\d{joint}$", before) or re.match(rf"{joint}\$?\d", after))


def _stands_alone(number: re.Match[str]) -> bool:
    """Not if it is part of a formula or a name, such as "x + 4", "√2" or "B12"."""
    before = number.string[: number.start()]
    after = number.string[number.end() :]
    if re.search(r"(?:[A-Za-z_\d.(\[{]|[-+*/×÷·^√±}]\s?|\\[a-z]+\s?|\d:|\b[b-z] (?=$))$", before):
        return False
    return not re.match(r"\s?[-+*/×÷·^_√±\\]|[(!)\]}]\S|:\d", after)


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text)))


def _repeats(text: str, question: str) -> bool:
    """Whether at least half of its words are the question's."""
    own = _words(text)
    return bool(own) and 2 * len(own & _words(question)) >= len(own)


def _words(text: str) -> set[str]:
    return set(re.findall(f"[a-z]{{3,}}|[{HAN}]", text.lower())) - _SMALL_WORDS
