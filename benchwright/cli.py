"""The entry point of `benchwright` and `manage.py`."""

import atexit
import difflib
import gc
import io
import os
import sys
from typing import NoReturn

from benchwright import __version__, home

# Product commands, in the order in which a newcomer needs them. Django's own also work.
_OVERVIEW = {
    "Start": ["demo", "serve", "worker", "init", "project", "user", "model"],
    "From a log to tasks": [
        *("run", "ingest", "dedup", "classify", "screen", "draft", "record", "difficulty", "route")
    ],
    "Look and overrule": ["status", "queries", "query", "pair", "cluster", "keep", "source", "job"],
    "Models' work": ["replies", "prompt"],
    "Categories": ["taxonomy", "label", "topic"],
    "Annotate": ["work", "task", "member", "policy", "progress", "library"],
    "Check": ["audit", "findings", "doubt", "control"],
    "Personal data": ["rules", "purge", "erase"],
    "Release": ["set", "release", "export", "verify", "publishing"],
    "Versions": ["adopt", "diff", "erratum", "withdraw"],
    "Evaluate": ["evaluate", "leaderboard", "runs", "submission", "rate", "agreement", "judge"],
    "Compare": ["trend", "rejudge", "gate", "suite"],
    "Operate": ["doctor", "backup", "restore"],
}
PRODUCT_COMMANDS = [name for names in _OVERVIEW.values() for name in names]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON for another program is UTF-8, whatever the locale says.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    arguments = _take_home(sys.argv[1:])
    if arguments == ["--version"]:
        print(__version__)
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "benchwright.settings"

    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    from benchwright.errors import Refused

    try:
        django.setup()
    except ImproperlyConfigured as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    # Stages hold thousands of rows, which the garbage collector would scan again and again.
    gc.set_threshold(200_000)
    # Skip the collector's last scan at exit, which takes half a second.
    atexit.register(gc.freeze)
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        _print_overview()
        return
    name = arguments[1] if arguments[0] == "help" else arguments[0]
    if name not in get_commands():
        close = difflib.get_close_matches(name, PRODUCT_COMMANDS, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "see `benchwright --help`."
        _wrong_call(f"there is no command {name!r}; {hint}")
    if name not in PRODUCT_COMMANDS and not {"help", "--help", "-h"} & set(arguments):
        # Django's own commands open the database without preparing its folder.
        home.create(home.locate())
    try:
        execute_from_command_line(["benchwright", *arguments])
    except Refused as refusal:
        # From `migrate`. Product commands report their own.
        sys.exit(f"Error: {refusal}")


def _take_home(arguments: list[str]) -> list[str]:
    """Move `--home` into the environment, where the settings and child processes find it."""
    rest: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        flag, equals, value = argument.partition("=")
        if argument == "--":
            rest += [argument, *remaining]
        elif flag == "--home":
            value = value if equals else next(remaining, "")
            if not value or value.startswith("--"):
                _wrong_call("--home needs a folder.")
            os.environ["BENCHWRIGHT_HOME"] = value
        else:
            rest.append(argument)
    return rest


def _print_overview() -> None:
    from django.core.management import get_commands, load_command_class

    lines = ["usage: benchwright [--home DIR] COMMAND ...", ""]
    lines += ["Turn a log of real user queries into a verified, versioned LLM benchmark."]
    for heading, names in _OVERVIEW.items():
        lines += ["", f"{heading}:"]
        for name in names:
            command = load_command_class(get_commands()[name], name)
            lines.append(f"  {name:<12}{command.help}")
    lines += ["", f"`benchwright COMMAND --help` lists the options. Data lives in {home.locate()}."]
    # In one write, so that `| head` cannot close the pipe halfway.
    sys.stdout.write("\n".join(lines) + "\n")


def _wrong_call(message: str) -> NoReturn:
    print(f"benchwright: {message}", file=sys.stderr)
    sys.exit(2)
