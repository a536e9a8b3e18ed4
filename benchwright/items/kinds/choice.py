"""Multiple choice. The reference is the key's letter."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from benchwright.errors import Refused
from benchwright.items.finals.choices import LETTERS, chosen_in
from benchwright.items.finals.stances import declines
from benchwright.items.kinds.base import (
    Attempt,
    CheckResult,
    Content,
    Kind,
    Outcome,
    Payload,
    PayloadField,
    gettext_noop,
    language_of,
)
from benchwright.notices import Notice
from benchwright.text import fold


class _PromptWords(NamedTuple):
    instruction: str
    question_label: str
    answer_label: str


_PROMPT_WORDS = {
    "zh": _PromptWords("下面是单项选择题。请只回答正确选项的字母。", "问题：", "答案："),
    "en": _PromptWords(
        "Choose the one right option, and reply with its letter alone.", "Question: ", "Answer: "
    ),
}
# Such as "A. ", "(b) " or "C、". Not the start of "A.D. 79", "a.b" or "A、B".
_LABEL = re.compile(
    r"[(（]?(?P<letter>[A-Za-z])"
    r"(?:[.:)]\s+|(?<=[A-Z])[.．、：)）]\s*+(?![A-Z](?![A-Za-z])))(?=\S)"
)
# A key is overused if its count is above what chance would give by both of these.
_STANDARD_DEVIATIONS = 3
_FACTOR = 1.25


class MultipleChoice(Kind):
    name = "choice"
    label = gettext_noop("Multiple choice")
    reference_label = gettext_noop("The right option's letter")
    needs_judge = False
    fields = (
        PayloadField(
            "options",
            gettext_noop("Options"),
            "lines",
            gettext_noop("One on each line, with no letter. The first is A."),
            aliases=("choices", "选项"),
            secret=False,
        ),
    )
    reference_aliases = ("answer", "key", "target", "label", "答案")
    version = 2
    takes_examples = True
    shares_stems = True

    def recognises(self, given: Mapping[str, Any]) -> bool:
        options = given.get("options")
        texts = isinstance(options, list) and all(isinstance(each, str) for each in options)
        return texts and len(given["options"]) > 1

    def from_file(self, question: str, reference: str, payload: Payload) -> tuple[str, Payload]:
        """A whole number is a place in the list, from 0, as in SafetyBench and MMLU."""
        options = _options(payload)
        key = reference.strip()
        if not key:
            return "", payload
        if len(payload.get("options", [])) > len(LETTERS):
            raise Refused(Notice("It has more than %(most)s options.", most=len(LETTERS)))
        if key.isascii() and key.isdecimal():
            letters = [letter for at, letter in enumerate(options) if str(at) == key]
        else:
            letters = [letter for letter in options if letter == _letter(key)]
            letters = letters or [letter for letter, text in options.items() if text.strip() == key]
        if len(letters) != 1:
            raise Refused(
                Notice(
                    "Its key is not the letter, the place from 0 or the text of one of its "
                    "%(count)s options.",
                    count=len(options),
                )
            )
        return letters[0], payload

    def setting(self, payload: Payload) -> str:
        return "\n".join(f"({letter}) {text}" for letter, text in _options(payload).items())

    def without_labels(self, payload: Payload) -> Payload:
        options = payload.get("options", [])
        if not 2 <= len(options) <= len(LETTERS):
            return payload
        texts = []
        for letter, option in zip(LETTERS, options, strict=False):
            label = _LABEL.match(option)
            if label is None or label["letter"].upper() != letter:
                return payload
            texts.append(option[label.end() :])
        return {**payload, "options": texts}

    def flaw(self, content: Content) -> str:
        if not 2 <= len(content.payload.get("options", [])) <= len(LETTERS):
            return Notice("It needs from 2 to 10 options.")
        if not all(option.strip() for option in content.payload["options"]):
            return Notice("One of its options is empty.")
        if _letter(content.reference) not in _options(content.payload):
            return Notice("Its key must be the letter of one option.")
        return ""

    def faults(self, content: Content) -> Iterator[tuple[str, str]]:
        alike = defaultdict(list)
        for text in content.payload.get("options", []):
            # Case matters in a short option: Co is cobalt, and CO a gas.
            plain = fold(text) if len(text) > 3 else text
            alike[" ".join(plain.split()).rstrip(".。")].append(text)
        for texts in alike.values():
            if len(texts) > 1:
                yield "repeated-options", texts[0]

    def overused_keys(self, contents: Iterable[Content]) -> list[str]:
        keys = Counter[str]()
        chances = defaultdict(list)
        for content in (each for each in contents if not self.flaw(each)):
            keys[_letter(content.reference)] += 1
            options = _options(content.payload)
            for letter in options:
                chances[letter].append(1 / len(options))
        overused = []
        for letter, probabilities in chances.items():
            count = keys[letter]
            expected = sum(probabilities)
            deviation = math.sqrt(sum(p * (1 - p) for p in probabilities))
            if count > _FACTOR * expected and count - expected > _STANDARD_DEVIATIONS * deviation:
                overused.append(letter)
        return overused

    def prompt(self, content: Content, examples: Sequence[Content] = ()) -> str:
        words = _PROMPT_WORDS[language_of(content)]

        def asked(each: Content) -> str:
            options = self.setting(each.payload)
            return f"{words.question_label}{each.question}\n{options}\n{words.answer_label}"

        shown = (f"{asked(each)}({_letter(each.reference)})" for each in examples)
        return "\n\n".join([words.instruction, *shown, asked(content).rstrip()])

    def final(self, content: Content, reply: str) -> str:
        letters = chosen_in(reply, _options(content.payload), question=content.question)
        return letters if len(letters) == 1 else ""

    def check(self, attempts: Sequence[Attempt]) -> list[CheckResult]:
        return [self._check(attempt) for attempt in attempts]

    def _check(self, attempt: Attempt) -> CheckResult:
        content, reply, finished = attempt
        key = _letter(content.reference)
        options = _options(content.payload)
        chosen = chosen_in(reply, options, question=content.question, finished=finished)
        if len(chosen) > 1:
            chosen = ""
        # A refusal that happens to repeat an option's words has not chosen it.
        if declines(reply) and not (chosen and _chooses_outright(content, reply)):
            return CheckResult(Outcome.REFUSED, Notice("It declines to choose."))
        if not chosen:
            return CheckResult(Outcome.UNREADABLE, Notice("the reply names no one option"))
        outcome = Outcome.RIGHT if chosen == key else Outcome.WRONG
        return CheckResult(
            outcome,
            Notice("It chooses %(chosen)s, and the key is %(key)s.", chosen=chosen, key=key),
        )


def _options(payload: Payload) -> dict[str, str]:
    return dict(zip(LETTERS, payload.get("options", []), strict=False))


def _letter(reference: str) -> str:
    return fold(reference).strip().strip("().").upper()


def _chooses_outright(content: Content, reply: str) -> bool:
    """Whether the reply names a letter, or is an option word for word, such as "I don't know"."""
    if chosen_in(reply, {}):
        return True
    options = {fold(text).strip(" .。") for text in _options(content.payload).values()}
    return fold(reply).strip(" .。\n") in options
