from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.judging.suitability import CRITERIA
from curation.asking.command import AskingCommand
from curation.screen.actions import SCREEN_OPTIONS, preview_screen, screen


class Command(AskingCommand):
    help = "Have a model say which queries are unfit for a benchmark, and drop them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--model", required=True, metavar="M")
        parser.add_argument(
            "--ignore",
            action="append",
            default=[],
            choices=CRITERIA,
            help="note this criterion, but drop nothing for it; can be repeated",
        )
        super().add_arguments(parser)

    def run(self, **options: Any) -> Result:
        return self.run_stage(options, screen, preview_screen, SCREEN_OPTIONS)
