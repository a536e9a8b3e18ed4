"""A text as a set of terms, and how far two texts share theirs."""

import re
from collections.abc import Container
from functools import lru_cache

from benchwright.items.finals.notation import normalised
from benchwright.text import HAN, fold

# Words that the question already gave away show no knowledge, and numbers are seldom filler.
_ECHO_WEIGHT = 0.1
_NUMBER_WEIGHT = 3.0
_WORD_OR_TWO = 12

_TOKEN = re.compile(
    r"(?P<number>(?:(?<![\da-z)])-)?(?:\d+(?:,\d{3})*(?:\.\d+|/\d+)?|(?<![\w.])\.\d+))"
    rf"|(?P<han>[{HAN}]+)|[^\W\d_{HAN}]+"
)
_NOT_A_SIGN = re.compile(r"\\(?:frac|left|right)|[^\w=+/^<>-]|_")
_FILLER = frozenset(
    re.split(
        " ",
        "a an and are as at be been but by can do does for from had has have he her his i if in "
        "is it its of on or s she so that the their them then there these they this to was we "
        "were which will with would you your 的 了 是 在 和 与 也 就 都 而 及 或",
    )
)


def recall(question: str, reference: str, answer: str) -> float:
    """The weighted share of the reference's terms that the answer has."""
    wanted = _weigh(reference, question)
    return _found(wanted, terms(answer)) / sum(wanted.values())


def shared_runs(question: str, reference: str, answer: str) -> float:
    """The share of the reference's runs of signs that the answer has, apart from the question's.

    Terms have no order, and a formula or a line of verse is little else.
    """
    wanted = _runs(reference) - _runs(question)
    return len(wanted & _runs(answer)) / len(wanted) if wanted else recall("", reference, answer)


@lru_cache(maxsize=512)
def _runs(text: str) -> frozenset[str]:
    signs = _NOT_A_SIGN.sub("", fold(normalised(text)))
    return frozenset(signs[at : at + 3] for at in range(len(signs) - 2))


def negates(reference: str, answer: str) -> bool:
    """Whether a reference of a word or two is there only after a "not"."""
    words = fold(reference).strip(" .。!")
    if not 0 < len(words) <= _WORD_OR_TWO:
        return False
    found = re.findall(rf"(不是?|没有?|\bnot |n't )?{re.escape(words)}", fold(answer))
    return bool(found) and all(found) and fold(answer).strip(" .。!") != words


def agreement(given: str, first: str, second: str) -> float:
    """How far two texts share their terms, from 0 to 1. Those of `given` count for little."""
    one = _weigh(first, given)
    other = _weigh(second, given)
    shorter, longer = sorted((sum(one.values()), sum(other.values())))
    # Measured on the shorter answer, so that "Paris" agrees with a sentence that says Paris. The
    # floor of one real term keeps a bare echo of the question from agreeing with everything.
    return _found(one, other) / max(shorter, min(longer, 1.0))


def _found(wanted: dict[str, float], given: Container[str]) -> float:
    return sum(weight for term, weight in wanted.items() if term in given)


def _weigh(text: str, question: str) -> dict[str, float]:
    asked = terms(question)
    weights = {}
    for term in sorted(content_terms(text)):
        if term in asked:
            weights[term] = _ECHO_WEIGHT
        elif term[:1].isdigit():
            weights[term] = _NUMBER_WEIGHT
        else:
            weights[term] = 1.0
    return weights


def content_terms(text: str) -> frozenset[str]:
    found = terms(text)
    # A reference such as "A" is nothing but filler, and still has to be matched.
    return found - _FILLER or found


# One question's texts are compared with each other many times over.
@lru_cache(maxsize=512)
def terms(text: str) -> frozenset[str]:
    found: set[str] = set()
    for match in _TOKEN.finditer(fold(text)):
        token = match.group()
        if match["number"]:
            found.add(_number(token))
        elif match["han"]:
            # Chinese has no spaces: characters and their pairs stand in for words.
            found.update(token)
            found.update(token[at : at + 2] for at in range(len(token) - 1))
        else:
            found.add(token)
    # With no words at all, as in "√", the signs are the answer.
    return frozenset(found or text.split() or [""])


def is_number(term: str) -> bool:
    return term.lstrip("-")[:1].isdigit()


def last_number(text: str) -> str:
    numbers = [match[0] for match in _TOKEN.finditer(fold(text)) if match["number"]]
    return _number(numbers[-1]) if numbers else ""


def _number(token: str) -> str:
    number = re.sub(r"^(-?)\.", r"\g<1>0.", token.replace(",", ""))
    return number.rstrip("0").rstrip(".") if "." in number else number
