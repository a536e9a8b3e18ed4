"""Programming problems whose tests are not written for pytest, as HumanEval's and MBPP's."""

import ast
import keyword
import re
import textwrap
from typing import Any

from benchwright.notices import Notice
from benchwright.text import is_chinese
from curation.ingest.shapes.row import PublishedRow, has_value, is_texts
from curation.readers import Invalid, text_of
from curation.readers.columns import Several
from curation.readers.literals import parse_python, structure_of

TEST_COLUMNS = ("tests", "testcases", "test_cases", "test_list", "test")

_SOLUTION_COLUMNS = ("reference_solution", "solution", "canonical_solution", "code")
_SETUP_COLUMNS = ("setup", "setup_code", "test_imports", "test_setup_code")
_HAS_TEST_CASES = re.compile(r"^\s*(?:async )?def test|@\w*Test\b|junit", re.M)
_HAS_CHECK = re.compile(r"^def check\(", re.M)
_EXAMPLES = {"en": "These assertions must hold:", "zh": "以下断言必须成立："}


def read_code(row: PublishedRow) -> None:
    if row.kind not in ("", "code"):
        return
    column = ""
    if "tests" in row.fields:
        cell = row.fields["tests"]
    else:
        column = row.column(*TEST_COLUMNS)
        cell = row.others.get(column)
    tests = _joined(cell) if isinstance(cell, Several) else structure_of(cell)
    if not (row.kind or "tests" in row.fields or _are_python_tests(row, tests)):
        return
    if not has_value(tests):
        return
    row.kind = "code"
    row.others.pop(column, None)
    row.find_reference(*_SOLUTION_COLUMNS)
    if is_texts(tests) and not any(map(_HAS_TEST_CASES.search, tests)):
        # MBPP shows a model all of its assertions. Of any other list, one gives the names away.
        shown = tests if column == "test_list" else tests[:1]
        _read_assertions(row, tests, shown)
        return
    tests = _joined(tests)
    if _HAS_CHECK.search(tests) and row.column("entry_point"):
        _read_entry_point(row, tests)
    elif _HAS_TEST_CASES.search(tests) or not re.search(r"^(?:assert\b|check\()", tests, re.M):
        row.fields["tests"] = tests
        if isinstance(row.fields.get("setup"), list):
            row.fields["setup"] = _take_setup(row)
    else:
        _read_script(row, tests)


def _are_python_tests(row: PublishedRow, tests: Any) -> bool:
    if is_texts(tests):
        return any(re.match(r"\s*assert\b", test) for test in tests)
    if not isinstance(tests, str) or not row.column("entry_point"):
        return False
    return bool(_HAS_CHECK.search(tests))


def _read_assertions(row: PublishedRow, assertions: list[str], shown: list[str]) -> None:
    """The problem's text does not name the function, so the question gains what calls it."""
    setup = _take_setup(row)
    examples = "\n".join(filter(None, [setup, *(line.strip() for line in shown)]))
    lead = _EXAMPLES["zh" if is_chinese(row.question[:200]) else "en"]
    row.question = f"{row.question}\n\n{lead}\n\n```python\n{examples}\n```"
    body = "\n".join(line.strip() for line in assertions)
    row.fields["setup"] = setup
    if '"""' in body or "'''" in body:
        # Indenting would change what a string of several lines holds.
        _read_script(row, body)
        return
    row.fields["tests"] = f"def test_assertions():\n{textwrap.indent(body, '    ')}\n"
    _finish(row)


def _read_script(row: PublishedRow, script: str) -> None:
    """Statements that fail as they run. The test after them is reached only if none has."""
    parts = [_take_setup(row), script.rstrip(), "def test_ran_to_the_end():\n    pass\n"]
    row.fields["tests"] = "\n\n\n".join(filter(None, parts))
    row.fields["setup"] = None
    _finish(row)


def _read_entry_point(row: PublishedRow, tests: str) -> None:
    """The question opens a function, the solution is its body, and `check` is given it."""
    name = text_of(row.take("entry_point"), "entry point").strip()
    if not name.isidentifier() or keyword.iskeyword(name):
        raise Invalid(Notice("its entry_point is not the name of a function"))
    solution = text_of(row.reference, "reference")
    if solution.strip() and not re.search(rf"^def {name}\(", solution, re.M):
        opening = row.question if row.question.endswith("\n") else f"{row.question}\n"
        row.reference = opening + solution
    helpers, names = _helpers_in(row.question, name)
    lines = ["def test_entry_point():"]
    # A reply may call what the question defines, with no copy of its own.
    lines += [f"    {name}.__globals__.setdefault({helper!r}, {helper})" for helper in names]
    lines.append(f"    check({name})")
    row.fields["tests"] = "\n".join([tests.rstrip(), "", "", *lines, ""])
    row.fields["setup"] = "\n\n".join(filter(None, [helpers, _take_setup(row)]))
    _finish(row)


def _helpers_in(question: str, entry_point: str) -> tuple[str, list[str]]:
    """The imports and other functions of the question, which tests may call; and their names."""
    tree = parse_python(question)
    if not isinstance(tree, ast.Module):
        return "", []
    sources = []
    names = []
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            if getattr(node, "module", "") == "__future__":
                continue
            bound = [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
            names += [name for name in bound if name != "*"]
        elif isinstance(node, ast.FunctionDef) and node.name not in (entry_point, "check"):
            names.append(node.name)
        else:
            continue
        sources.append(ast.get_source_segment(question, node) or "")
    return "\n\n".join(sources), names


def _take_setup(row: PublishedRow) -> str:
    if "setup" in row.fields:
        return _joined(row.fields["setup"])
    return _joined([row.take(name) for name in _SETUP_COLUMNS])


def _finish(row: PublishedRow) -> None:
    row.source_id = row.source_id or row.take("task_id")
    for name in _SETUP_COLUMNS:
        if structure_of(row.others.get(name)) == []:
            del row.others[name]


def _joined(cell: Any) -> str:
    """Code from a cell, a list in a cell, or several cells."""
    value = structure_of(cell)
    if isinstance(value, list):
        return "\n".join(filter(None, map(_joined, value)))
    return text_of(value, "code").replace("\r\n", "\n")
