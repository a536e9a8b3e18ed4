"""References that are a key: a choice, a yes or no, or a number. An answer has it or has not."""

import re
from dataclasses import dataclass

from benchwright.items.finals import choices, numbers, stances
from benchwright.text import fold

# Characters beside a number that are no more than its unit.
_UNIT = 6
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
    # The feature that it is, beside others; or none, where the reference says nothing besides.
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
    words = {True: "yes", False: "no", None: "neither"}
    reason = f"The reference says {words[wanted]}, and the answer {words[given]}."
    if stances.is_bare_stance(reference):
        return Match(float(given == wanted), reason)
    return Match(0.5 if given is None else float(given == wanted), reason, "stance")


def _choice(question: str, reference: str, answer: str) -> Match | None:
    options = choices.options_in(question)
    wanted = choices.key_in(reference, options)
    if not wanted:
        return None
    given = choices.chosen_in(answer, options)
    reason = f"The reference chooses {wanted}, and the answer {given or 'nothing'}."
    return Match(float(given == wanted), reason)


def _number(question: str, reference: str, answer: str) -> Match | None:
    rest = re.sub(r"[\W_]+", "", numbers.without_numbers(reference))
    in_digits = any(map(str.isdecimal, reference))
    bare = len(rest) <= (_UNIT if in_digits else 1) and not re.search(
        r"[\\^√π]|\d[xy]\b", fold(reference)
    )
    given = numbers.numbers_in(question)
    if bare:
        wanted = numbers.numbers_in(reference)
    elif _is_worked(question, reference):
        wanted = [each for each in numbers.results_of(reference) if not each.is_among(given)]
    else:
        return None
    if not 0 < len(wanted) <= _MOST_RESULTS:
        return None
    ends = [numbers.results_of(answer), numbers.opening_results(answer)]
    results = [
        each
        for end in ends
        if sum(not each.is_among(given) for each in end) <= _MOST_RESULTS
        for each in end
    ]
    passing = [each for each in numbers.numbers_in(answer) if not each.is_among(given)]
    degrees = [1 if n.is_among(results) else _IN_PASSING * n.is_among(passing) for n in wanted]
    degree = (sum(degrees) / len(degrees)) ** 2
    values = ", ".join(f"{each.value:g}" for each in wanted)
    how = "does too" if degree == 1 else "has that in part or in passing" if degree else "does not"
    return Match(
        degree, f"The reference comes to {values}, and the answer {how}.", "" if bare else "result"
    )


def _is_worked(question: str, reference: str) -> bool:
    """Whether it computes from the question's figures, and ends on one."""
    computes = re.search(r"\d", question) and re.search("[=＝≈]|答案|answer", reference)
    return bool(computes and re.search(r"\d", reference[-_ENDING:]))
