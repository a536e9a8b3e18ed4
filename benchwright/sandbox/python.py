"""Python solutions, tested with pytest."""

import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from benchwright.notices import Notice
from benchwright.sandbox import python_source
from benchwright.sandbox.jail import Program, Unavailable

LABEL = "Python"
FENCES = ("python", "python3", "py", "py3", "")
REMEDY = Notice(
    "Install pytest in the Python that BENCHWRIGHT_SANDBOX_PYTHON names, or unset that."
)
PROBE = "x = 1", "def test_x():\n    assert x == 1"
_RUNNER = Path(__file__).with_name("runner.py.txt")


def unfenced(text: str) -> list[tuple[int, str]]:
    return python_source.unfenced(text)


def choose(blocks: Sequence[str], tests: str, question: str = "") -> list[str]:
    return python_source.assemble(blocks, tests, question)


def program(solution: Sequence[str], tests: str, setup: str) -> Program:
    python = os.environ.get("BENCHWRIGHT_SANDBOX_PYTHON") or sys.executable
    files = {
        "runner.py": _RUNNER.read_text("utf-8"),
        "solution.py": "\n".join(solution),
        "test_solution.py": f"{tests}\n{setup}\n",
    }
    return Program([python, "-s", "-B", "runner.py"], files, _folders(python))


@cache
def _folders(python: str) -> list[str]:
    """Its programs and libraries, and nothing else that lies beside them."""
    asking = [python, "-I", "-c", "import sys; print(sys.prefix, sys.base_prefix, sep='\\n')"]
    try:
        prefixes = subprocess.check_output(asking, text=True, timeout=60).splitlines()
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(Notice("%(python)s does not run", python=python), REMEDY) from error
    parts = ("bin", "lib", "lib64", "pyvenv.cfg")
    return [str(Path(prefix, part)) for prefix in prefixes if prefix != "/usr" for part in parts]
