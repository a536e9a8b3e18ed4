"""Running an item's tests on a solution. It passes only if the test runner reports that it did."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from benchwright.notices import Notice, quoted
from benchwright.sandbox import jail, java, python
from benchwright.text import storable

LANGUAGES = {"python": python, "java": java}
_LIMITS = {"time": Notice("time"), "memory": Notice("memory"), "output": Notice("output")}
_SHOWN = 4000
# As NaturalCodeBench does, for a solution that ends with an example that asks for input.
_INPUT = "1\n" * 1000


@dataclass(frozen=True)
class TestResult:
    passed: bool
    summary: str
    output: str
    # The library that it imports, and that the sandbox lacks.
    missing: str = ""


def run_tests(language: str, solution: Sequence[str], tests: str, setup: str = "") -> TestResult:
    require(language)
    tested = _run(language, solution, tests, setup)
    if not tested.passed and tested.output.startswith(("bwrap:", "setpriv:", "prlimit:")):
        # Either the sandbox has broken, which is not the code's failure, or the code printed these
        # words itself.
        jail.require()
    return tested


@cache
def require(language: str) -> None:
    """Raises `Unavailable`, which is not remembered: it can be mended with no restart."""
    jail.require()
    module = LANGUAGES[language]
    solution, tests = module.PROBE
    tried = _run(language, [solution], tests, "", limit=120)
    if not tried.passed:
        reason = Notice(
            "a trivial %(language)s test does not pass (%(output)s)",
            language=module.LABEL,
            output=quoted(tried.output[:300].strip()),
        )
        raise jail.Unavailable(reason, module.REMEDY)


def _run(
    language: str, solution: Sequence[str], tests: str, setup: str, limit: int | None = None
) -> TestResult:
    # The runner prints its report after this secret, so that a solution cannot forge one.
    marker = secrets.token_hex(16)
    result = jail.run(
        LANGUAGES[language].program(solution, tests, setup), f"{marker}\n{_INPUT}", limit
    )
    output, _marker, rest = result.output.partition(f"\n{marker}")
    if len(output) > _SHOWN:
        output = f"{output[: _SHOWN // 4]}\n[…]\n{output[-_SHOWN * 3 // 4 :]}"
    output = storable(output).strip()
    if result.limit:
        return TestResult(
            False,
            Notice("It was stopped at the limit on %(limit)s.", limit=_LIMITS[result.limit]),
            output,
        )
    try:
        report = json.loads(rest.partition("\n")[0])
        count = int(report["tests"])
        passed = int(report["passed"])
        missing = str(report["missing"])
    except (ValueError, KeyError, TypeError):
        return TestResult(
            False,
            Notice("It ended with status %(status)s before the tests did.", status=result.status),
            output,
        )
    summary = (
        Notice("Tests passed: %(passed)s of %(count)s.", passed=passed, count=count)
        if count
        else Notice("No test could be run.")
    )
    return TestResult(passed == count > 0, summary, output, storable(missing)[:100])
