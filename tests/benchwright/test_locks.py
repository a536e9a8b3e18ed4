import ast
from pathlib import Path

import pytest

from benchwright.llm.rate_limits import fair_shares

ROOT = Path(__file__).parents[2]
APPS = ("benchwright", "curation", "annotation", "exports", "evaluation", "workspace")
# They only group writes that decide nothing, or have the whole database to themselves.
NEED_NONE = {"queue_recheck", "request_readings", "create_tables", "_load_tables"}


def test_every_transaction_takes_a_lock():
    checked = 0
    for path in (path for app in APPS for path in (ROOT / app).rglob("*.py")):
        for function in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(function, ast.FunctionDef) and function.name not in NEED_NONE:
                source = ast.unparse(function)
                if "transaction.atomic" in source:
                    assert "lock_" in source or "lock(" in source, f"{path}: {function.name}"
                    checked += 1
    assert checked > 80


@pytest.mark.parametrize(
    ("limit", "wanted", "shares"),
    [
        (8, {"a": 1}, {"a": 8}),
        (8, {"a": 16, "b": 16}, {"a": 4, "b": 4}),
        (8, {"a": 1, "b": 16}, {"a": 1, "b": 7}),
        (1, {"a": 2, "b": 2}, {"a": 1, "b": 0}),
    ],
)
def test_calls_at_once_are_shared_fairly(limit, wanted, shares):
    assert fair_shares(limit, wanted, now=0) == shares


def test_processes_take_turns_at_a_single_slot():
    assert fair_shares(1, {"a": 2, "b": 2}, now=10) == {"a": 0, "b": 1}
