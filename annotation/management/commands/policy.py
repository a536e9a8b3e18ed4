from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from typing import Any

from annotation.team.api import PolicySerializer
from annotation.team.policy import set_policy
from benchwright.command import ProductCommand, Result, positive, read_text
from benchwright.text import split_names


class Command(ProductCommand):
    help = "Show or change how references are written, verified and checked."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        flags: list[tuple[str, Callable[[str], Any], str, str]] = [
            ("--guidelines", str, "FILE", "Markdown, shown beside every task"),
            ("--verifiers", positive, "N", "for each reference"),
            ("--needs-evidence", split_names, "A,B", "categories or subcategories"),
            ("--blocking", split_names, "A,B", "checks to mend or dismiss before a submission"),
            ("--model", str, "M", "reads each claim against the quotes"),
            ("--private-hosts", split_names, "A,B", "may be fetched, though private"),
        ]
        for flag, kind, metavar, text in flags:
            clears = "" if kind is positive else "; '' for none"
            parser.add_argument(
                flag, type=kind, default=SUPPRESS, metavar=metavar, help=text + clears
            )
        for flag, text in [
            ("--answer-first", "verifiers answer before they see the reference"),
            ("--fetch", "fetch the evidence's pages"),
        ]:
            parser.add_argument(flag, action=BooleanOptionalAction, default=SUPPRESS, help=text)

    def run(self, **options: Any) -> Result:
        given = {name: options[name] for name in PolicySerializer().get_fields() if name in options}
        if given.get("guidelines"):
            given["guidelines"] = read_text(given["guidelines"])
        result = PolicySerializer(set_policy(self.actor, self.project(options), **given)).data
        self.settings_table(result)
        return result
