from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from curation.asking.command import AskingCommand
from curation.draft.actions import DRAFT_OPTIONS, draft, preview_draft


class Command(AskingCommand):
    help = "Have a model draft the references that kept queries lack."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--model", required=True, metavar="M")
        parser.add_argument("--replace", action="store_true", help="also earlier drafts")
        super().add_arguments(parser)

    def run(self, **options: Any) -> Result:
        return self.run_stage(options, draft, preview_draft, DRAFT_OPTIONS)
