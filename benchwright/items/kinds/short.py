"""A short answer. The reference is the first of those that are accepted."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from benchwright.items.finals.algebra import Algebra
from benchwright.items.finals.equality import Comparison
from benchwright.items.finals.prose import readings, result_in, sentences_of
from benchwright.items.finals.quantities import Tolerance
from benchwright.items.finals.stances import declines
from benchwright.items.finals.statements import announced_in, is_brief, own_part, unwrapped
from benchwright.items.kinds.base import (
    Attempt,
    CheckResult,
    Content,
    Kind,
    Outcome,
    PayloadField,
    gettext_noop,
    language_of,
)
from benchwright.notices import Notice

_TASK = {
    "zh": "请先一步步推理，再在最后单独一行写出“最终答案：”和答案本身，不加解释。",
    "en": 'Reason step by step. End with a line that has "Final answer: " and the answer alone.',
}
_LONGEST_REFERENCE = 300
_LONGEST_GIVEN = 1000
_TOLERANCE = re.compile(r"(?P<amount>\d{1,9}(?:\.\d{1,15})?(?:e-?\d{1,2})?) ?(?P<percent>%?)")


class ShortAnswer(Kind):
    name = "short"
    label = gettext_noop("Short answer")
    reference_label = gettext_noop("The answer")
    needs_judge = False
    fields = (
        PayloadField(
            "accepted",
            gettext_noop("Also accepted"),
            "lines",
            gettext_noop("One on each line. Equal numbers and expressions need no line."),
            aliases=("accepted_answers", "aliases"),
        ),
        PayloadField(
            "tolerance",
            gettext_noop("Tolerance"),
            help=gettext_noop("For a number: 0.01, or a percentage of it. Exact if left empty."),
        ),
    )
    reference_aliases = ("answer", "target", "答案")
    version = 2

    def recognises(self, given: Mapping[str, Any]) -> bool:
        return isinstance(given.get("accepted"), list) or bool(given.get("tolerance"))

    def flaw(self, content: Content) -> str:
        if not 0 < len(content.reference.strip()) <= _LONGEST_REFERENCE:
            return Notice("It needs an answer of at most 300 characters.")
        if not _TOLERANCE.fullmatch(content.payload.get("tolerance", "0")):
            return Notice("A tolerance is a number, or a percentage.")
        return ""

    def prompt(self, content: Content, examples: Sequence[Content] = ()) -> str:
        return f"{content.question}\n\n{_TASK[language_of(content)]}"

    def final(self, content: Content, reply: str) -> str:
        return _final_answer(Attempt(content, reply))

    def check(self, attempts: Sequence[Attempt]) -> list[CheckResult]:
        with Algebra() as algebra:
            return [_check(attempt, algebra) for attempt in attempts]


def _check(attempt: Attempt, algebra: Algebra) -> CheckResult:
    content = attempt.content
    given = _final_answer(attempt)
    comparison = Comparison(content.question, _tolerance(content), algebra)
    accepted = [
        ", ".join(content.reference.strip().splitlines()),
        *content.payload.get("accepted", []),
    ]
    if 0 < len(given) <= _LONGEST_GIVEN:
        for reading in readings(given, content.question):
            if any(comparison.equal(unwrapped(wanted), reading) for wanted in accepted):
                return CheckResult(
                    Outcome.RIGHT,
                    Notice("Its final answer, “%(given)s”, is accepted.", given=given),
                )
    if declines(given or attempt.reply):
        return CheckResult(Outcome.REFUSED, Notice("It declines to answer."))
    if not given:
        return CheckResult(Outcome.UNREADABLE, Notice("the reply states no final answer"))
    if comparison.timed_out:
        return CheckResult(
            Outcome.UNREADABLE, Notice("the final answer takes too long to work out")
        )
    return CheckResult(
        Outcome.WRONG,
        Notice("Its final answer, “%(given)s”, is not accepted.", given=given[:_LONGEST_REFERENCE]),
    )


def _final_answer(attempt: Attempt) -> str:
    question = attempt.content.question

    def has_answer(part: str) -> bool:
        is_one_word = is_brief(part) and " " not in part and not part.endswith((":", "："))
        return bool(announced_in(part) or result_in(part, question) or is_one_word)

    text = own_part(attempt.reply, has_answer)
    announced = announced_in(text)
    if not attempt.finished and attempt.reply.rstrip().endswith(announced or text):
        # What was cut off may have gone on: "4" may be the start of "42".
        return ""
    if announced:
        return announced
    if is_brief(text) and len(sentences_of(text)) < 2:
        return unwrapped(text)
    if declines(text):
        return ""
    return result_in(text, question) or (unwrapped(text) if is_brief(text) else "")


def _tolerance(content: Content) -> Tolerance:
    amount, percent = _TOLERANCE.findall(content.payload.get("tolerance", "0"))[0]
    if percent:
        return Tolerance(relative=Fraction(amount) / 100)
    return Tolerance(absolute=Fraction(amount))
