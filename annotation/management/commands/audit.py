from argparse import ArgumentParser
from typing import Any

from annotation.audit.actions import AUDIT_OPTIONS, audit_references, preview_audit
from benchwright.command import Result
from curation.asking.command import AskingCommand
from curation.models.findings import LABELS


class Command(AskingCommand):
    help = "Run the checks on every kept reference."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--model", metavar="M", help="reads each claim too; default: the policy's; '' for none"
        )
        parser.add_argument(
            "--no-fetch", dest="fetch", action="store_false", help="even if the policy allows it"
        )
        super().add_arguments(parser)

    def run(self, **options: Any) -> Result:
        result = self.run_stage(options, audit_references, preview_audit, AUDIT_OPTIONS)
        if counts := result.get("checks"):
            rows = ((name, count, LABELS[name]) for name, count in counts.items())
            self.table(["Check", "Queries", "Meaning"], rows)
            self.say(f"`benchwright findings {options['project']}` lists them.")
        return result
