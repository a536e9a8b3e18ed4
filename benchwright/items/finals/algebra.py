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
from dataclasses import replace
from types import TracebackType
from typing import Any

_SECONDS = 10
_START_SECONDS = 120
_LONGEST = 300
# Numbers are compared to this many digits.
_DIGITS = 200
# A long decimal stands for the number that it is this close to, as a share of it.
_ALL_DIGITS = 1e-12
_COMMANDS = {"×": "times", "·": "cdot", "÷": "div", "±": "pm", "≤": "le", "≥": "ge", "∪": "cup"}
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
            if not self._read_reply(_START_SECONDS):
                raise RuntimeError("math-verify does not start")
        assert self._process.stdin
        with suppress(BrokenPipeError):
            print(
                json.dumps([wanted, given, relative, absolute]),
                file=self._process.stdin,
                flush=True,
            )
        reply = self._read_reply(_SECONDS)
        return bool(json.loads(reply)) if reply else None

    def _read_reply(self, seconds: int) -> str:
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


def _as_tex(text: str) -> str:
    text = text.replace("**", "^").replace("π", r"\pi ").replace("∞", r"\infty ")
    for sign, command in _COMMANDS.items():
        text = text.replace(sign, f"\\{command} ")
    text = re.sub(r"(?<![\\a-z])(pi|sin|cos|tan|ln|log)(?![a-z])", r"\\\1 ", text)
    text = re.sub(r"(?:√|(?<!\\)sqrt)\s*(?:\(([^()]*)\)|([\d.]+|\w))", r"\\sqrt{\1\2}", text)
    # "2e-1" is more likely to have Euler's number in it.
    text = re.sub(r"(?<=\d)[eE](?![-+]1\b)([-+]?\d+)", r"\\times 10^{\1}", text)
    # TeX would raise only the first digit, or the sign.
    return re.sub(r"\^(-?\d+)(?![\d.])", r"^{\1}", text)


def _serve() -> None:
    from math_verify import LatexExtractionConfig, parse, verify
    from sympy import Float, Rational  # type: ignore[import-untyped]

    config = LatexExtractionConfig()
    # It would take the m of "4m" for metres, and drop it.
    rules = replace(config.normalization_config, units=False)
    config = replace(config, normalization_config=rules)

    def read(text: str) -> Any:
        """With exact decimals: math-verify rounds others, and all tiny numbers would be 0."""
        found = parse(f"${_as_tex(text)}$", [config], "no_fallback", parsing_timeout=None)[0]
        return found.xreplace({each: Rational(str(each)) for each in found.atoms(Float)})

    def equal(wanted: str, given: str, relative: float, absolute: float) -> bool:
        try:
            one = read(wanted)
            other = read(given)
        except Exception:
            return False
        same = verify(one, other, numeric_precision=_DIGITS, timeout_seconds=None)
        # This fails for all but plain numbers.
        with suppress(Exception):
            size = abs(one.evalf(_DIGITS))
            gap = abs(one.evalf(_DIGITS) - other.evalf(_DIGITS))
            if same:
                return bool(size == 0 or gap <= size * _ALL_DIGITS)
            if re.search(r"\.\d{11}", wanted + given):
                relative = max(relative, _ALL_DIGITS)
            allowed = max(relative * size, absolute)
            return bool(allowed > 0 and gap <= allowed)
        return bool(same)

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
