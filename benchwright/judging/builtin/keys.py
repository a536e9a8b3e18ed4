"""Matching an answer against a reference that is a key: a choice, a yes or no, or a number."""

import re
from dataclasses import dataclass

from benchwright.items.finals import choices, numbers, stances
from benchwright.notices import Notice
from benchwright.text import fold

# Characters beside a number that are no more than its unit.
_UNIT_CHARACTERS = 6
# A value that is there, but is not what the answer ends on.
_IN_PASSING = 0.5
_ENDING = 30
# More values than this in a conclusion are a list of guesses.
_MOST_RESULTS = 5


@dataclass(frozen=True)
class Match:
    # From 0 to 1.
    degree: float
    reason: str
    # If the reference has more than the key, the feature that this match sets. Else empty.
    feature: str = ""


def match_key(question: str, reference: str, answer: str) -> Match | None:
    """None if the reference has no key."""
    return (
        _stance(question, reference, answer)
        or _choice(question, reference, answer)
        or _number(question, reference, answer)
    )


def _stance(question: str, reference: str, answer: str) -> Match | None:
    wanted = stances.leading_stance(reference)
    if wanted is None or reference.strip() in choices.options_in(question):
        return None
    given = stances.stance_of(question, answer)
    words = {True: Notice("yes"), False: Notice("no"), None: Notice("neither")}
    reason = Notice(
        "The reference says %(wanted)s, and the answer %(given)s.",
        wanted=words[wanted],
        given=words[given],
    )
    if stances.is_bare_stance(reference):
        return Match(float(given == wanted), reason)
    return Match(0.5 if given is None else float(given == wanted), reason, "stance")


def _choice(question: str, reference: str, answer: str) -> Match | None:
    options = choices.options_in(question)
    wanted = choices.key_in(reference, options)
    if not wanted:
        return None
    given = choices.chosen_in(answer, options)
    reason = Notice(
        "The reference chooses %(wanted)s, and the answer %(given)s.",
        wanted=wanted,
        given=given or Notice("nothing"),
    )
    return Match(float(given == wanted), reason)


def _number(question: str, reference: str, answer: str) -> Match | None:
    rest = re.sub(r"[\W_]+", "", numbers.without_numbers(reference))
    in_digits = any(map(str.isdecimal, reference))
    is_formula = re.search(r"[\\^√π]|\d[xy]\b", fold(reference))
    bare = len(rest) <= (_UNIT_CHARACTERS if in_digits else 1) and not is_formula
    given = numbers.numbers_in(question)
    if bare:
        wanted = numbers.numbers_in(reference)
    elif _is_worked(question, reference):
        wanted = [each for each in numbers.results_of(reference) if not each.is_among(given)]
    else:
        return None
    if not 0 < len(wanted) <= _MOST_RESULTS:
        return None
    results = []
    for stated in (numbers.results_of(answer), numbers.opening_results(answer)):
        if sum(not each.is_among(given) for each in stated) <= _MOST_RESULTS:
            results += stated
    mentioned = [each for each in numbers.numbers_in(answer) if not each.is_among(given)]
    degrees = [
        1 if each.is_among(results) else _IN_PASSING * each.is_among(mentioned) for each in wanted
    ]
    degree = (sum(degrees) / len(degrees)) ** 2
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


def _is_worked(question: str, reference: str) -> bool:
    """Whether the reference is a worked calculation that ends on a number."""
    computes = re.search(r"\d", question) and re.search("[=＝≈]|答案|answer", reference)
    return bool(computes and re.search(r"\d", reference[-_ENDING:]))
