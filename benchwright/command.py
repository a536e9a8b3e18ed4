"""What all product commands share: the home, `--json`, and errors as one sentence."""

import codecs
import json
import os
import re
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser, OutputWrapper
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DataError
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from benchwright.access import COMMAND_LINE, find_project
from benchwright.chunks import MAX_COUNT
from benchwright.database.outages import DATABASE_ERRORS, explain
from benchwright.database.space import with_full_disk
from benchwright.database.upgrading import data_location, prepare_home
from benchwright.errors import DiskFull, NotFound, Refused, lacks_space
from benchwright.models import Project
from benchwright.text import is_storable, opening, printable, split_names

Result = Mapping[str, Any]

_MAX_TEXT_BYTES = 200_000


class _Output(OutputWrapper):
    """Standard output, which may be a file on a full disk."""

    def write(self, *args: Any, **kwargs: Any) -> None:
        with _reporting_full_disk():
            super().write(*args, **kwargs)

    def flush(self) -> None:
        with _reporting_full_disk():
            super().flush()


@contextmanager
def _reporting_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not lacks_space(error):
            raise
        _discard_output()
        raise DiskFull(
            "The disk is full where standard output goes, so that file is incomplete."
        ) from None


def _discard_output() -> None:
    """Send standard output to the null device, so that Python's flush at exit does not fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class ProductCommand(BaseCommand):
    """Subclasses implement `run`, tell people what happened with `say`, and return the JSON."""

    actor = COMMAND_LINE
    needs_home = True
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        _add_common_flags(parser)
        return parser

    def add_verbs(self, parser: ArgumentParser, **helps: str) -> list[ArgumentParser]:
        """Add sub-commands such as `set create`; the chosen one arrives as `verb`."""
        verbs = parser.add_subparsers(dest="verb", required=True)
        parsers = [verbs.add_parser(verb, help=text) for verb, text in helps.items()]
        for verb_parser in parsers:
            _add_common_flags(verb_parser)
        return parsers

    def run(self, **options: Any) -> Result | None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options.get("json", False)
        self.stdout = _Output(options.get("stdout") or sys.stdout)
        try:
            if not all(map(is_storable, _texts(options.values()))):
                raise Refused("An argument is not valid text in this terminal's encoding.")
            if self.needs_home:
                prepare_home()
            result = self.run(**options)
            if self.as_json and result is not None:
                self.print_json(result)
            self.stdout.flush()
        except Refused as refusal:
            self._fail(with_full_disk(refusal), refusal.result)
        except KeyboardInterrupt:
            self._fail("Interrupted.", {})
        except BrokenPipeError:
            # The reader has seen enough, as with `| head`.
            _discard_output()
        except (*DATABASE_ERRORS, DataError, OSError) as error:
            self._fail(explain(error), {})

    def project(self, options: Mapping[str, Any]) -> Project:
        slug = options["project"]
        try:
            return find_project(self.actor, slug)
        except NotFound:
            if Project.objects.exists():
                raise
            message = f"There is no project “{slug}”, nor any other, in {data_location()}."
            raise NotFound(message) from None

    def say(self, line: str) -> None:
        """Print a line for people. With `--json` it goes to standard error."""
        stream = self.stderr if self.as_json else self.stdout
        stream.write(printable(line), style_func=str)

    def warn(self, line: str) -> None:
        self.stderr.write(printable(f"Warning: {line}"), style_func=self.style.WARNING)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        if self.as_json:
            return
        table = Table(
            *(Column(Text(h), overflow="fold") for h in headings),
            show_header=any(headings),
            box=None,
            pad_edge=False,
        )
        for row in rows:
            # Text objects, because rich would read square brackets in a string as markup.
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        # In a pipe or a file, a row stays on one line.
        console = Console(width=None if self.stdout.isatty() else 10_000)
        with console.capture() as capture:
            console.print(table)
        self.stdout.write(capture.get())

    def settings_table(self, values: Result) -> None:
        shown = (
            (name, ", ".join(value) if isinstance(value, list) else opening(str(value)))
            for name, value in values.items()
        )
        self.table(["Setting", "Value"], shown)

    def print_json(self, value: Result) -> None:
        text = json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)
        self.stdout.write(text.encode(errors="backslashreplace").decode())

    def wrong_call(self, message: str) -> NoReturn:
        """Exit with status 2, as for any other mistake in the arguments."""
        self._fail(message, {}, status=2)

    def _fail(self, message: str, result: Result, status: int = 1) -> NoReturn:
        self.stderr.write(printable(f"Error: {message}"))
        if self.as_json:
            with suppress(DiskFull):
                self.print_json({**result, "error": message})
                self.stdout.flush()
        sys.exit(status)


def _texts(values: Iterable[Any]) -> Iterator[str]:
    """The text arguments: single ones and pairs. Not lists of paths, which need not be text."""
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            for pair in value:
                if isinstance(pair, list):
                    yield from pair


def _add_common_flags(parser: ArgumentParser) -> None:
    # No default: a sub-command's would overwrite a `--json` given before the verb.
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON object"
    )
    parser.add_argument("--home", metavar="DIR", help="the data folder (BENCHWRIGHT_HOME)")


def positive(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) <= MAX_COUNT:
        raise ArgumentTypeError(f"{value!r} is not a positive whole number")
    return int(value)


def share(value: str) -> float:
    with suppress(ValueError):
        if 0 < float(value) <= 1:
            return float(value)
    raise ArgumentTypeError(f"{value!r} is not a share above 0 and at most 1")


def numbers(value: str) -> list[int]:
    return [positive(each) for each in split_names(value)]


def pick(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names}


def read_text(path: str) -> str:
    """A small file that a person edits, such as a prompt. A dash is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            content = file.read(_MAX_TEXT_BYTES + 1)
        if len(content) > _MAX_TEXT_BYTES:
            raise Refused(f"{path} is larger than {_MAX_TEXT_BYTES:,} bytes.")
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise Refused(f"{path} is not UTF-8 text.") from None
    if not is_storable(text):
        raise Refused(f"{path} is not UTF-8 text.")
    if not text.strip():
        raise Refused(f"{path} is empty.")
    return re.sub(r"\r\n?", "\n", text)
