"""What the sandbox adds to the time of the same tests, run bare.

    .venv/bin/python benchmarks/sandbox.py

Only the two programs below are run bare. Run this alone.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchwright.sandbox import jail, testing

ROUNDS = 21
ITEMS = {
    "python": ("def twice(n):\n    return 2 * n", "def test_twice():\n    assert twice(3) == 6"),
    "java": (
        "class Main { static int twice(int n) { return 2 * n; } }",
        "import org.junit.jupiter.api.*;\n"
        "class MainTest { @Test void twice() { Assertions.assertEquals(6, Main.twice(3)); } }",
    ),
}


def bare(language, solution, tests):
    program = testing.LANGUAGES[language].program([solution], tests, "")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in program.files.items():
            Path(folder, name).write_text(text)
        ended = subprocess.run(
            [word.replace(jail.WORK, folder) for word in program.command],
            cwd=folder,
            env={**jail.ENVIRONMENT, "HOME": folder, "TMPDIR": folder},
            input="word\n",
            capture_output=True,
            text=True,
        )
    assert '"passed": 1' in ended.stdout.replace('":1', '": 1'), ended


def sandboxed(language, solution, tests):
    assert testing.run_tests(language, [solution], tests).passed


def main():
    for language, item in ITEMS.items():
        testing.require(language)
        seconds = {bare: [], sandboxed: []}
        for _round in range(ROUNDS):
            for run, own in seconds.items():
                start = time.perf_counter()
                run(language, *item)
                own.append(time.perf_counter() - start)
        outside, inside = map(statistics.median, seconds.values())
        added = inside / outside - 1
        print(f"{language}: bare {outside:.3f} s, sandboxed {inside:.3f} s, {added:+.0%}")


if __name__ == "__main__":
    main()
