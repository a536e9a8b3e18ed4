from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.text import split_names
from curation.models import IntakeRules
from curation.privacy.api import RulesSerializer
from curation.privacy.rules import configure, parse_patterns


class Command(ProductCommand):
    help = "Show or change how later imports are redacted and filtered."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--redact", action=BooleanOptionalAction, default=SUPPRESS, help="on by default"
        )
        for flag, metavar, text in [
            ("--pattern", "NAME=REGEX", "replace its matches with [NAME]"),
            ("--allow", "VALUE", "never replace this value"),
            ("--remove", "NAME_OR_VALUE", "forget a pattern or an allowed value"),
        ]:
            parser.add_argument(flag, action="append", default=[], metavar=metavar, help=text)
        for flag in ("--min-length", "--max-length"):
            parser.add_argument(
                flag,
                type=_length,
                default=SUPPRESS,
                metavar="N",
                help="in characters; 0 for no limit",
            )
        parser.add_argument(
            "--languages",
            type=split_names,
            default=SUPPRESS,
            metavar="zh,en",
            help="to keep; '' for all",
        )

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        removed = options["remove"]
        old = IntakeRules.of(project)
        if unknown := [each for each in removed if each not in (*old.patterns, *old.allowed)]:
            self.wrong_call(f"“{unknown[0]}” is neither a pattern's name nor an allowed value.")
        patterns = old.patterns | parse_patterns(options["pattern"])
        allowed = dict.fromkeys(old.allowed + options["allow"])
        given = options.keys() & {"redact", "min_length", "max_length", "languages"}
        rules = configure(
            self.actor,
            project,
            patterns={name: text for name, text in patterns.items() if name not in removed},
            allowed=[value for value in allowed if value not in removed],
            **{name: options[name] for name in given},
        )
        result = RulesSerializer(rules).data
        self.table(["Rule", "Value"], result.items())
        return result


def _length(value: str) -> int | None:
    return None if value == "0" else positive(value)
