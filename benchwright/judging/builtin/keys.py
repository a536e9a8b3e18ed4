"""Matching an answer against a reference that is a key: a choice, a yes or no, or a number."""

import re
from dataclasses import dataclass

from benchwright.items.finals import choices, numbers, stances
from benchwright.items.finals.numbers import Number
from benchwright.notices import Notice
from benchwright.text import fold

# Characters beside a number that are no more than its unit.
_UNIT_CHARACTERS = 6
# A value that is there, but is not what the answer ends on.
_IN_PASSING = 0.5
_ENDING = 30
# More values than this in a conclusion are a list of guesses.
_MOST_RESULTS = 5
# What is left of a match that rests on a guess at what the answer means.
_GUESSED = 0.6
_OPENING = 150
_DENIED_NUMBER = re.compile(
    r"(?:\bnot|n't|\bnever|rather than|instead of|不是|不等于|并非|而非|不为|≠)"
    r"(?: (?:be|equal(?: to)?|exactly))? ?[$¥]?-?\d[\d,]*(?:\.\d+)?"
    r"|-?\d[\d,]*(?:\.\d+)? ?(?:is (?:not|wrong|incorrect)\b|是错|不对)"
)
_ALTERNATIVE = re.compile(r"\b(?:or|maybe|perhaps|possibly)\b|或|也可能|也许")
_COMPUTES = re.compile(
    r"how (?:many|much|long|far|old|fast)|what (?:is|was|are|will|do|does)|calculate|compute|find"
    r"|evaluate|solve|多少|多[大长远高快久]|几|求|计算|=\s*\W*$"
)


@dataclass(frozen=True)
class Match:
    # From 0 to 1.
    degree: float
    reason: str
    # If the reference has more than the key, the feature that this match sets. Else empty.
    feature: str = ""
    # For a yes or a no that the answer does not say outright: the one that is wanted.
    unstated: bool | None = None


def match_key(question: str, reference: str, answer: str, by_model: bool = False) -> Match | None:
    """None if the reference has no key. One `by_model` has its key somewhere in its prose."""
    return (
        _stance(question, reference, answer, by_model)
        or _choice(question, reference, answer, by_model)
        or _number(question, reference, answer, by_model)
    )


def _stance(question: str, reference: str, answer: str, by_model: bool) -> Match | None:
    wanted = stances.leading_stance(reference)
    is_bare = stances.is_bare_stance(reference)
    if by_model and not is_bare:
        asks = stances.asks_yes_or_no(question) and not choices.options_in(question)
        wanted = stances.stated_stance(question, reference) if asks else None
    if wanted is None or reference.strip() in choices.options_in(question):
        return None
    given = stated = stances.stated_stance(question, answer)
    degree = float(stated == wanted)
    if stated is None:
        given = stances.restated_stance(question, answer)
        degree = 0.5 if given is None else 0.5 + _GUESSED * ((given == wanted) - 0.5)
        if is_bare and (given is None or stances.declines(answer)):
            degree = 0
    words = {True: Notice("yes"), False: Notice("no"), None: Notice("neither")}
    reason = Notice(
        "The reference says %(wanted)s, and the answer %(given)s.",
        wanted=words[wanted],
        given=words[given],
    )
    return Match(degree, reason, "" if is_bare else "stance", wanted if stated is None else None)


def _choice(question: str, reference: str, answer: str, by_model: bool) -> Match | None:
    options = choices.options_in(question)
    wanted = choices.key_in(reference, options)
    if options and not wanted and not by_model:
        worded = [
            letter for letter in options if fold(options[letter]) == fold(reference).strip(" .。")
        ]
        wanted = "".join(worded)
    if by_model and options:
        wanted = choices.chosen_in(reference, options) or _leaning(reference, options)
    if not wanted:
        return None
    given = choices.chosen_in(answer, options)
    certainty = 1.0
    if not given and not stances.declines(answer):
        given = _leaning(answer, options)
        certainty = _GUESSED
    degree = certainty if given == wanted else _IN_PASSING**2 * (set() < set(given) < set(wanted))
    reason = Notice(
        "The reference chooses %(wanted)s, and the answer %(given)s.",
        wanted=wanted,
        given=given or Notice("nothing"),
    )
    return Match(degree, reason)


def _leaning(reply: str, options: dict[str, str]) -> str:
    """For a reply that names no choice: the options that it lists, or the first that it words."""
    text = fold(reply)
    listed = {letter.upper() for letter in re.findall(r"(?m)^\W{0,3}([a-j])[.、)]", text)}
    if listed:
        return "".join(sorted(listed)) if listed < options.keys() else ""
    patterns = {letter: re.escape(fold(words)) for letter, words in options.items() if words}
    places = {
        letter: found.start()
        for letter, pattern in patterns.items()
        if (found := re.search(rf"(?<![a-z\d]){pattern}(?![a-z\d+])", text))
    }
    if not places or len(places) == len(options) or _ALTERNATIVE.search(text[:_OPENING]):
        return ""
    return min(places, key=lambda letter: (places[letter], -len(options[letter])))


def _number(question: str, reference: str, answer: str, by_model: bool) -> Match | None:
    rest = re.sub(r"[\W_]+", "", numbers.without_numbers(reference))
    in_digits = any(map(str.isdecimal, reference))
    is_formula = re.search(r"[\\^√π]|\d[xy]\b", fold(reference))
    bare = len(rest) <= (_UNIT_CHARACTERS if in_digits else 1) and not is_formula
    bare = bare and not re.search(r"\d ?[-+*/×÷] ?\d.*=", reference)
    given = numbers.numbers_in(question)
    if bare:
        wanted = numbers.numbers_in(reference)
    elif _is_worked(question, reference, by_model):
        results = numbers.results_of(reference)
        wanted = [each for each in results if not each.is_among(given)] or results[-1:]
    else:
        return None
    if not 0 < len(wanted) <= _MOST_RESULTS:
        return None
    degree = _share_of_results(wanted, given, _DENIED_NUMBER.sub(" ", fold(answer)))
    if degree == 1:
        how = Notice("does too")
    elif degree:
        how = Notice("has that in part or in passing")
    else:
        how = Notice("does not")
    values = ", ".join(f"{each.value:g}" for each in wanted)
    reason = Notice(
        "The reference comes to %(results)s, and the answer %(how)s.", results=values, how=how
    )
    return Match(degree, reason, "" if bare else "result")


def _share_of_results(wanted: list[Number], given: list[Number], answer: str) -> float:
    """`given` are the question's numbers, which an answer repeats on its way."""
    concluded = numbers.results_of(answer)
    results = list(concluded)
    opening = numbers.opening_results(answer)
    new_in_opening = [each for each in opening if not each.is_among(given)]
    if not numbers.announces_result(answer) and len(new_in_opening) <= len(wanted):
        results += new_in_opening
    new = {each.value for each in concluded if not each.is_among([*given, *wanted])}
    is_hedged = new and _ALTERNATIVE.search(numbers.conclusion_of(answer))
    if is_hedged or len(concluded) > _MOST_RESULTS + len(wanted) or len(new) >= _MOST_RESULTS - 1:
        return 0
    mentioned = [each for each in numbers.numbers_in(answer) if not each.is_among(given)]
    degrees = [
        1 if each.is_among(results) else _IN_PASSING * each.is_among(mentioned) for each in wanted
    ]
    # A list with wrong members in it is not the list that was asked for.
    wrong = len(new) if len(wanted) > 1 else 0
    return (sum(degrees) / (len(degrees) + wrong)) ** 2


def _is_worked(question: str, reference: str, by_model: bool) -> bool:
    """Whether the reference is a worked calculation that ends on a number."""
    asked = fold(question)
    if not (numbers.numbers_in(asked) and _COMPUTES.search(asked)):
        return False
    works = re.search("[=＝≈]|答案|answer|####", reference)
    # A model may add a remark to its result.
    ending = reference[-(_OPENING if by_model else _ENDING) :]
    return bool(works and re.search(r"\d", ending))
