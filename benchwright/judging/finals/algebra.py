"""Whether two expressions are equal, by math-verify.

It runs in a process of its own, as no timer can stop a thread that is working out 9^9^9.
"""

import json
import logging
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from types import TracebackType

_SECONDS, _START_SECONDS, _LONGEST = 10, 120, 300
# No quotes and no dotted names: sympy evaluates some of what it reads.
_WRITTEN = re.compile(r"[A-Za-z0-9\s+\-*/^_=<>()\[\]{}\\|!%,.&°π√∞±×÷·≤≥∪]+")
_NAME = re.compile(r"__|[A-Za-z)\]]\s*\.\s*[A-Za-z_]")
_COMMAND = re.compile(r"\\[A-Za-z]+|(?:begin|end)?\{[a-z]matrix\}|sqrt|sin|cos|tan|log|exp|pi|ln")


def is_mathematical(text: str) -> bool:
    """Not words: as products, "listen" and "silent" would be equal."""
    if len(text) > _LONGEST or not _WRITTEN.fullmatch(text) or _NAME.search(text):
        return False
    signs = re.search(r"[\d+*/^=\\π√∞]|pi", text)
    return bool(signs) and not re.search(r"[A-Za-z]{3}", _COMMAND.sub(" ", text))


class Algebra:
    """Starts its process when it is first needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> "Algebra":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._stop()

    def equal(
        self, wanted: str, given: str, relative: float = 0, absolute: float = 0
    ) -> bool | None:
        """None if it takes too long to tell."""
        if self._process is None:
            command = [sys.executable, "-P", __file__]
            self._process = subprocess.Popen(command, stdin=-1, stdout=-1, text=True)
            if not self._hear(_START_SECONDS):
                raise RuntimeError("math-verify does not start")
        assert self._process.stdin
        with suppress(BrokenPipeError):
            print(
                json.dumps([wanted, given, relative, absolute]),
                file=self._process.stdin,
                flush=True,
            )
        reply = self._hear(_SECONDS)
        return bool(json.loads(reply)) if reply else None

    def _hear(self, seconds: int) -> str:
        assert self._process
        assert self._process.stdout
        timer = threading.Timer(seconds, self._process.kill)
        timer.start()
        try:
            line = self._process.stdout.readline()
        finally:
            timer.cancel()
        if not line:
            self._stop()
        return line

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    from math_verify import LatexExtractionConfig, parse, verify

    def read(text: str) -> list[object]:
        text = text.replace("**", "^").replace("π", r"\pi ").replace("∞", r"\infty ")
        text = re.sub(r"(?<![\\a-z])(pi|sin|cos|tan|ln|log)(?![a-z])", r"\\\1 ", text)
        text = re.sub(r"(?:√|(?<!\\)sqrt)\s*(?:\(([^()]*)\)|([\d.]+|\w))", r"\\sqrt{\1\2}", text)
        config = [LatexExtractionConfig()]
        return list(parse(f"${text}$", config, "no_fallback", parsing_timeout=None))

    def equal(wanted: str, given: str, relative: float, absolute: float) -> bool:
        one, other = read(wanted), read(given)
        # Rounding is for the item's tolerance to allow.
        if verify(one, other, float_rounding=12, timeout_seconds=None):
            return True
        with suppress(Exception):
            a, b = (float(each[0]) for each in (one, other))  # type: ignore[arg-type]
            return abs(a - b) <= max(relative * abs(a), absolute) > 0
        return False

    logging.disable()
    if os.name == "posix":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (2 * 1024**3,) * 2)
    print("ready", flush=True)
    for line in sys.stdin:
        print(json.dumps(bool(equal(*json.loads(line)))), flush=True)


if __name__ == "__main__":
    _serve()
