from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from benchwright.text import opening
from exports.diff.api import diff_releases, summary_of
from exports.diff.comparing import CHANGE_KINDS
from exports.formats.bundle import listed
from exports.releases.lineage import find_release


class Command(ProductCommand):
    help = "Sort what changed between two versions, and say what needs scoring again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("old", metavar="OLD")
        parser.add_argument("new", metavar="NEW")
        parser.add_argument("--notes", action="store_true", help="print release notes in Markdown")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        versions = (options["old"], options["new"])
        diff = diff_releases(*(find_release(project, version) for version in versions))
        result = summary_of(diff, *versions)
        if options["notes"]:
            self.say(result["notes"].rstrip())
        else:
            show_changes(self, result)
        return result


def show_changes(command: ProductCommand, result: Result) -> None:
    rows = ((kind, len(result[kind]), listed(result[kind])) for kind in CHANGE_KINDS)
    command.table(["Change", "Items", "Ids"], rows)
    for reason, ids in result["retired"].items():
        command.say(f"Retired for {reason}: {listed(ids)}.")
    for item in result["criteria"]:
        for how in ("removed", "added", "reweighted"):
            for text in item[how]:
                command.say(f"Item {item['question_id']}, criterion {how}: {opening(text)}")
    for name in result["header"]:
        command.say(f"The {name} has changed.")
    command.say(f"Items that need scoring again: {listed(result['rescore']) or 'none'}.")
