"""Code. The reference is a solution, and the payload has its tests."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from benchwright.errors import Refused
from benchwright.items.finals.statements import NEXT_QUESTION
from benchwright.items.kinds.base import (
    Attempt,
    CheckResult,
    Content,
    Kind,
    Outcome,
    Payload,
    PayloadField,
    SelfTest,
    gettext_noop,
    language_of,
)
from benchwright.notices import Notice
from benchwright.sandbox import jail, testing
from benchwright.sandbox.testing import LANGUAGES
from benchwright.text import digest

_TASK = {
    "zh": "请用 {label} 实现，把完整代码放在一个 ```{name} 代码块中，不要包含测试。",
    "en": "Solve it in {label}. Put the whole code in one ```{name} block, with no tests.",
}
_BLOCK = re.compile(
    r"(?:```+|^~~~+)[ \t]*(?P<language>[\w+#-]*)[^\n`]*\n(?P<code>.*?)"
    r"(?P<closing_fence>^[ \t]*(?:```+|~~~+)|```[ \t]*$|\Z)",
    re.S | re.M,
)
_OTHER_LANGUAGES = {
    *("bash", "c", "c#", "c++", "cpp", "csharp", "go", "javascript", "js", "kotlin", "php"),
    *("ruby", "rust", "scala", "sql", "swift", "typescript"),
}
# The words before a block that shows what not to do, unless they go on to correct it.
_WARNS = re.compile(
    r"common (?:mistake|error|pitfall)|wrong|incorrect|buggy|do not|don't|avoid|would (?:fail|not)"
    r"|original|错误的?(?:写法|示例|示范|做法)|常见的?错误|反例|不要|原来的|原始|原代码",
    re.IGNORECASE,
)
_CORRECTS = re.compile(
    r"\bcorrect|fix|instead|should|better|to avoid|forget|right|updat|revis"
    r"|正确|[修更改]正|修[改复]|应",
    re.IGNORECASE,
)

# Items whose self-tests have passed in this process. Failures are not remembered, as the sandbox
# may be mended.
_passed_self_tests: set[str] = set()


class _CodeBlock(NamedTuple):
    # Its position in the text.
    start: int
    code: str


class Code(Kind):
    name = "code"
    label = gettext_noop("Code")
    reference_label = gettext_noop("Reference solution")
    needs_judge = False
    fields = (
        PayloadField(
            "language",
            gettext_noop("Programming language"),
            aliases=("programming_language",),
            choices=tuple(LANGUAGES),
            secret=False,
        ),
        PayloadField(
            "tests",
            gettext_noop("Tests"),
            "code",
            gettext_noop("With pytest or JUnit. The question must give the names that they call."),
            aliases=("testcases", "test_cases"),
        ),
        PayloadField(
            "setup",
            gettext_noop("Helpers for the tests"),
            "code",
            aliases=("setup_code",),
        ),
    )
    reference_aliases = ("reference_solution", "solution")
    version = 2
    runs_code = True

    def recognises(self, given: Mapping[str, Any]) -> bool:
        tests = given.get("tests")
        return isinstance(tests, str) and bool(
            re.search(r"def test|@\w*Test\b|pytest|junit", tests)
        )

    def from_file(self, question: str, reference: str, payload: Payload) -> tuple[str, Payload]:
        language = payload.get("language", "").lower()
        if language in _OTHER_LANGUAGES:
            raise Refused(
                Notice(
                    "Its language is %(language)s, and only Python and Java can be tested.",
                    language=language,
                )
            )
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
            return Notice("Its language must be python or java.")
        return "" if content.payload.get("tests") else Notice("It has no tests.")

    def prompt(self, content: Content, examples: Sequence[Content] = ()) -> str:
        name = content.payload.get("language", "")
        # NaturalCodeBench's prompts say it themselves.
        if name not in LANGUAGES or re.search(rf"```{name}[^\n`]+```", content.question):
            return content.question
        task = _TASK[language_of(content)].format(label=LANGUAGES[name].LABEL, name=name)
        return f"{content.question}\n\n{task}"

    def final(self, content: Content, reply: str) -> str:
        known = content.payload.get("language") in LANGUAGES
        return "\n".join(_code_in(reply, content)) if known else ""

    def require(self, payload: Payload) -> None:
        if payload.get("language") in LANGUAGES:
            testing.require(payload["language"])

    def check(self, attempts: Sequence[Attempt]) -> list[CheckResult]:
        items = {_item_key(attempt.content): attempt.content for attempt in attempts}
        with ThreadPoolExecutor(jail.MAX_AT_ONCE) as pool:
            faults = dict(zip(items, pool.map(self._item_fault, items.values()), strict=True))

            def check_one(attempt: Attempt) -> CheckResult:
                return faults[_item_key(attempt.content)] or _check(attempt)

            return list(pool.map(check_one, attempts))

    def _item_fault(self, content: Content) -> CheckResult | None:
        """The result for every reply to an item whose own tests are broken, or else None."""
        if _item_key(content) in _passed_self_tests:
            return None
        of_reference, of_empty = self.trials(content)
        # With no reference, only the empty solution can be tried.
        trials = [of_reference, of_empty] if content.reference.strip() else [of_empty]
        for trial in trials:
            if trial.checked.outcome == Outcome.UNCHECKED:
                return trial.checked
            if trial.fault:
                return CheckResult(
                    Outcome.UNCHECKED, Notice("the item has the fault %(fault)s", fault=trial.fault)
                )
        _passed_self_tests.add(_item_key(content))
        return None

    def trials(self, content: Content) -> list[SelfTest]:
        solutions = [_reference_code(content), []]
        self.require(content.payload)
        with ThreadPoolExecutor(2) as pool:
            full, empty = pool.map(lambda solution: _test_own_code(content, solution), solutions)
        if full.outcome == Outcome.RIGHT and empty.outcome == Outcome.UNCHECKED:
            # What is missing is the solution itself.
            empty = empty._replace(outcome=Outcome.WRONG, reason=Notice("No test could be run."))
        faults = {Outcome.WRONG: "reference-fails", Outcome.UNCHECKED: "tests-not-run"}
        return [
            SelfTest(gettext_noop("The reference must pass"), full, faults.get(full.outcome, "")),
            SelfTest(
                gettext_noop("An empty solution must fail"),
                empty,
                "empty-passes" if empty.outcome == Outcome.RIGHT else "",
            ),
        ]

    def facets(self, content: Content) -> dict[str, str]:
        language = content.payload.get("language", "")
        return {"language": language, "question_language": language_of(content)}


def _item_key(content: Content) -> str:
    return digest(content.question, content.reference, content.payload)


def _check(attempt: Attempt) -> CheckResult:
    content = attempt.content
    solution = _code_in(attempt.reply, content)
    checked = CheckResult(Outcome.WRONG, Notice("It has no code."))
    if solution:
        checked = _test_reply_code(content, solution)
    blocks = list(_BLOCK.finditer(attempt.reply))
    code_is_whole = attempt.finished or (solution and blocks and blocks[-1]["closing_fence"])
    if checked.outcome == Outcome.WRONG and not code_is_whole:
        return CheckResult(
            Outcome.UNREADABLE, Notice("the reply was cut off before its code ended")
        )
    return checked


def _test_own_code(content: Content, solution: Sequence[str]) -> CheckResult:
    """Test the item's own code. If a library is missing, the item cannot run here."""
    tested = _run(content, solution)
    if tested.missing and not tested.passed:
        return _cannot_run(tested)
    return _as_check_result(tested)


def _test_reply_code(content: Content, solution: Sequence[str]) -> CheckResult:
    """Test a reply's code. Importing a missing library is the reply's own failure."""
    tested = _run(content, solution)
    if tested.passed or not tested.missing:
        return _as_check_result(tested)
    # A reference that has passed shows that the item can do without the library.
    asked = f"{content.question}\n{_tests_of(content)}"
    is_asked_for = re.search(rf"\b{re.escape(tested.missing)}\b", asked, re.IGNORECASE)
    if is_asked_for and not content.reference.strip():
        return _cannot_run(tested)
    reason = Notice(
        "It imports %(library)s, which is not there and which the item does not need.",
        library=tested.missing,
    )
    return CheckResult(Outcome.WRONG, reason, tested.output)


def _run(content: Content, solution: Sequence[str]) -> testing.TestResult:
    payload = content.payload
    setup = payload.get("setup", "")
    return testing.run_tests(payload["language"], solution, payload["tests"], setup)


def _as_check_result(tested: testing.TestResult) -> CheckResult:
    outcome = Outcome.RIGHT if tested.passed else Outcome.WRONG
    return CheckResult(outcome, tested.summary, tested.output)


def _cannot_run(tested: testing.TestResult) -> CheckResult:
    reason = Notice("the item cannot run, as the sandbox lacks %(library)s", library=tested.missing)
    return CheckResult(Outcome.UNCHECKED, reason, tested.output)


def _tests_of(content: Content) -> str:
    return f"{content.payload.get('tests', '')}\n{content.payload.get('setup', '')}"


def _reference_code(content: Content) -> list[str]:
    reference = content.reference
    if reference.lstrip().startswith("```") or "\n```" in reference:
        return _code_in(reference, content)
    return _program([reference], content) or [reference]


def _code_in(reply: str, content: Content) -> list[str]:
    blocks = _blocks(reply, content.payload["language"])
    return _program(blocks, content) if blocks else []


def _program(blocks: list[str], content: Content) -> list[str]:
    language = content.payload["language"]
    in_question = _blocks(content.question, language) or [""]
    return list(LANGUAGES[language].choose(blocks, _tests_of(content), in_question[-1]))


def _blocks(text: str, language: str) -> list[str]:
    """The text's fenced code in the language, or else what looks like code.

    Blocks that only show what not to do are left out.
    """
    module = LANGUAGES[language]
    text = text.replace("\r\n", "\n")
    found = [
        _CodeBlock(match.start(), match["code"])
        for match in _BLOCK.finditer(text)
        if match["language"].lower() in module.FENCES and match["code"].strip()
    ]
    outside = _BLOCK.sub(lambda match: "\n" * len(match[0]), text)
    # A block with no language may be what the code prints.
    if not any(module.unfenced(block.code) for block in found):
        found = [_CodeBlock(start, code) for start, code in module.unfenced(outside)] or found
    if not found:
        return []
    # A model that was shown examples may go on to ask, and answer, a question of its own.
    first = found[0]
    next_question = NEXT_QUESTION.search(outside, first.start + len(first.code) - 1)
    if next_question:
        found = [block for block in found if block.start <= next_question.start()]
    meant = [block for block in found if not _is_warning(outside[: block.start])]
    return [block.code for block in meant or found]


def _is_warning(before: str) -> bool:
    """Whether the text before a block introduces it as an example of a mistake."""
    last_line = before.rstrip().split("\n")[-1][-300:]
    if not last_line.endswith((":", "：", ":**")):
        return False
    sentence = re.split(r"[.!。！]\s*(?=\S)", last_line)[-1]
    admits = re.search(r"\b(?:was|is|were) (?:wrong|incorrect|buggy)|\bmy\b|above", sentence, re.I)
    return bool(_WARNS.search(sentence)) and not _CORRECTS.search(sentence) and not admits
