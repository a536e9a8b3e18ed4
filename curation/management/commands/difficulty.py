from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from curation.arguments import add_panel_arguments
from curation.asking.command import AskingCommand
from curation.difficulty.actions import PANEL_OPTIONS, difficulty, preview_difficulty


class Command(AskingCommand):
    help = "Have a panel of models answer, and keep the hardest queries."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_panel_arguments(parser)
        super().add_arguments(parser)

    def run(self, **options: Any) -> Result:
        return self.run_stage(options, difficulty, preview_difficulty, PANEL_OPTIONS)
