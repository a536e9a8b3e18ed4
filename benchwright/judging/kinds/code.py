"""Code. The reference is a solution, and the payload has its tests."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchwright.errors import Refused
from benchwright.judging.kinds.base import (
    Attempt,
    Checked,
    Content,
    Field,
    Kind,
    Outcome,
    Payload,
    Trial,
    gettext_noop,
    language_of,
)
from benchwright.judging.sandbox import jail, testing
from benchwright.judging.sandbox.testing import LANGUAGES
from benchwright.text import digest

_TASK = {
    "zh": "请用 {label} 实现，把完整代码放在一个 ```{name} 代码块中，不要包含测试。",
    "en": "Solve it in {label}. Put the whole code in one ```{name} block, with no tests.",
}
_BLOCK = re.compile(r"```[ \t]*([\w+#-]*)[^\n`]*\n(.*?)(^[ \t]*```|```[ \t]*$|\Z)", re.S | re.M)
_OTHER_LANGUAGES = {
    *("bash", "c", "c#", "c++", "cpp", "csharp", "go", "javascript", "js", "kotlin", "php"),
    *("ruby", "rust", "scala", "sql", "swift", "typescript"),
}
# How the reason begins, if a reply imports what is not there.
LACKS = "the sandbox lacks"
# Items whose trials have passed in this process. A fault is tried again, as it may be mended.
_sound: set[str] = set()


class Code(Kind):
    name = "code"
    label = gettext_noop("Code")
    reference_label = gettext_noop("Reference solution")
    fields = (
        Field(
            "language",
            gettext_noop("Programming language"),
            aliases=("programming_language",),
            choices=tuple(LANGUAGES),
            secret=False,
        ),
        Field(
            "tests",
            gettext_noop("Tests"),
            "code",
            gettext_noop("With pytest or JUnit. The question must give the names that they call."),
            aliases=("testcases", "test_cases"),
        ),
        Field(
            "setup",
            gettext_noop("Helpers for the tests"),
            "code",
            aliases=("setup_code",),
        ),
    )
    reference_aliases = ("reference_solution", "solution")
    runs_code = True

    def recognises(self, given: Mapping[str, Any]) -> bool:
        tests = given.get("tests")
        return isinstance(tests, str) and bool(
            re.search(r"def test|@\w*Test\b|pytest|junit", tests)
        )

    def from_file(self, question: str, reference: str, payload: Payload) -> tuple[str, Payload]:
        language = payload.get("language", "").lower()
        if language in _OTHER_LANGUAGES:
            raise Refused(f"Its language is {language}, and only Python and Java can be tested.")
        # In a log, `language` is more often that of the question.
        if language not in LANGUAGES:
            in_java = re.search(
                r"@\w*Test\b|org\.junit|```java", payload.get("tests", "") + reference
            )
            language = "java" if in_java else "python"
        return reference, {**payload, "language": language}

    def setting(self, payload: Payload) -> str:
        return f"({payload['language']})" if "language" in payload else ""

    def flaw(self, content: Content) -> str:
        if content.payload.get("language") not in LANGUAGES:
            return gettext_noop("Its language must be python or java.")
        return "" if content.payload.get("tests") else gettext_noop("It has no tests.")

    def prompt(self, content: Content, examples: Sequence[Content] = ()) -> str:
        name = content.payload.get("language", "")
        # NaturalCodeBench's prompts say it themselves.
        if name not in LANGUAGES or re.search(rf"```{name}[^\n`]+```", content.question):
            return content.question
        task = _TASK[language_of(content)].format(label=LANGUAGES[name].LABEL, name=name)
        return f"{content.question}\n\n{task}"

    def final(self, content: Content, reply: str) -> str:
        known = content.payload.get("language") in LANGUAGES
        return "\n".join(_code_in(reply, content.payload)) if known else ""

    def require(self, payload: Payload) -> None:
        if payload.get("language") in LANGUAGES:
            testing.require(payload["language"])

    def check(self, attempts: Sequence[Attempt]) -> list[Checked]:
        items = {_identity(attempt.content): attempt.content for attempt in attempts}
        with ThreadPoolExecutor(jail.SEATS) as pool:
            faults = dict(zip(items, pool.map(self._fault, items.values()), strict=True))
            return list(pool.map(lambda a: faults[_identity(a.content)] or _check(a), attempts))

    def _fault(self, content: Content) -> Checked | None:
        """Tests that fail the reference, or pass anything, say nothing about a model."""
        if _identity(content) not in _sound:
            # With no reference, only the empty solution can be tried.
            for trial in self.trials(content)[not content.reference.strip() :]:
                if trial.fault:
                    return Checked(Outcome.UNCHECKED, f"the item has the fault {trial.fault}")
            _sound.add(_identity(content))
        return None

    def trials(self, content: Content) -> list[Trial]:
        reference = content.reference
        fenced = reference.lstrip().startswith("```") or "\n```" in reference
        solutions = [_code_in(reference, content.payload) if fenced else [reference], []]
        self.require(content.payload)
        with ThreadPoolExecutor(2) as pool:
            full, empty = pool.map(lambda solution: _test(content, solution), solutions)
        faults = {Outcome.WRONG: "reference-fails", Outcome.UNCHECKED: "tests-not-run"}
        return [
            Trial(gettext_noop("The reference must pass"), full, faults.get(full.outcome, "")),
            Trial(
                gettext_noop("An empty solution must fail"),
                empty,
                "empty-passes" if empty.outcome == Outcome.RIGHT else "",
            ),
        ]

    def facets(self, content: Content) -> dict[str, str]:
        language = content.payload.get("language", "")
        return {"language": language, "question_language": language_of(content)}


def _identity(content: Content) -> str:
    return digest(content.reference, content.payload)


def _check(attempt: Attempt) -> Checked:
    solution = _code_in(attempt.reply, attempt.content.payload)
    blocks = _BLOCK.findall(attempt.reply)
    whole = attempt.finished or (solution and blocks and blocks[-1][2])
    if not solution:
        checked = Checked(Outcome.WRONG, "It has no code.")
    else:
        checked = _test(attempt.content, solution)
    if checked.outcome == Outcome.WRONG and not whole:
        return Checked(Outcome.UNCHECKED, "the reply was cut off before its code ended")
    return checked


def _test(content: Content, solution: Sequence[str]) -> Checked:
    payload = content.payload
    tests, setup = payload["tests"], payload.get("setup", "")
    tested = testing.run_tests(payload["language"], solution, tests, setup)
    if tested.missing and not tested.passed:
        return Checked(Outcome.UNCHECKED, f"{LACKS} {tested.missing}", tested.output)
    return Checked(Outcome.RIGHT if tested.passed else Outcome.WRONG, tested.summary, tested.output)


def _code_in(reply: str, payload: Payload) -> list[str]:
    module, reply = LANGUAGES[payload["language"]], reply.replace("\r\n", "\n")
    fenced = _BLOCK.findall(reply)
    if blocks := [
        code for tag, code, _end in fenced if tag.lower() in module.FENCES and code.strip()
    ]:
        return list(
            module.choose([textwrap.dedent(block) for block in blocks], payload.get("tests", ""))
        )
    start = module.CODE.search(reply)
    return [reply[start.start() :]] if start and not fenced else []
