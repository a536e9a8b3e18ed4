import sys
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.command import ProductCommand, Result, pick
from benchwright.errors import Refused
from evaluation.gate import reports
from evaluation.gate.deciding import gate
from evaluation.gate.limits import Limits
from exports.formats.item import SPLITS, TEST
from exports.releases.lineage import find_release

_NOT_PASSED = 3
_LISTED = 20


class Command(ProductCommand):
    help = "Compare a candidate model with a baseline. The exit status is 3 if it does not pass."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("project", metavar="PROJECT")
        add("release", metavar="VERSION")
        add("--baseline", required=True, metavar="A")
        add("--candidate", required=True, metavar="B")
        add("--judge", default="", metavar="J", help="default: the candidate's newest run's")
        add("--split", choices=SPLITS, default=TEST)
        add("--junit", type=Path, metavar="FILE", help="write JUnit XML")
        add("--markdown", type=Path, metavar="FILE", help="write a report")
        limit = parser.add_argument_group("limits", argument_default=SUPPRESS).add_argument
        limit("--max-drop", type=float, metavar="X", help=f"overall, of 10 ({Limits.max_drop})")
        limit("--max-category-drop", type=float, metavar="X", help="in a category (twice that)")
        limit(
            "--max-failure-rise",
            type=float,
            metavar="SHARE",
            help=f"in answers that fail ({Limits.max_failure_rise})",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self._passed = False
        super().handle(*args, **options)
        if not self._passed:
            sys.exit(_NOT_PASSED)

    def run(self, **options: Any) -> Result:
        release = find_release(self.project(options), options["release"])
        limits = pick(options, *options.keys() & Limits.__dataclass_fields__)
        result = gate(
            self.actor,
            release,
            **pick(options, "baseline", "candidate", "judge", "split"),
            **limits,
        )
        for name, write in (("junit", reports.as_junit), ("markdown", reports.as_markdown)):
            if path := options[name]:
                _save(path, write(result))
        self._passed = result["passed"]
        for check in result["checks"]:
            self.say(
                f"{'ok' if check['passed'] else 'FAILED'}: {check['name']}. {check['message']}"
            )
        if result["regressed"]:
            self.say(f"Items that got worse: {len(result['regressed']):,}.")
            self.table(reports.REGRESSED_COLUMNS, reports.regressed_rows(result, _LISTED))
        if len(result["regressed"]) > _LISTED:
            self.say(f"The first {_LISTED} are shown; --json has them all.")
        self.say(f"{reports.verdict_of(result)}.")
        return result


def _save(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        raise Refused(f"Cannot write to {path}: {error.strerror}.") from None
