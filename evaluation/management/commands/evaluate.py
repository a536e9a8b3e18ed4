from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.judging import builtin
from curation.arguments import names
from curation.asking.command import AskingCommand
from evaluation.runs.actions import EVALUATE_OPTIONS, evaluate, preview_evaluation
from exports.formats.item import SPLITS, TEST


class Command(AskingCommand):
    help = "Have models answer a release, and a judge score them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument(
            "--models",
            required=True,
            type=names,
            metavar="A,B",
            help="added, recorded or submitted",
        )
        parser.add_argument("--judge", default=builtin.NAME, metavar="J", help="default: builtin")
        parser.add_argument("--split", choices=SPLITS, default=TEST)
        parser.add_argument(
            "--temperature", type=float, metavar="T", help="default: by category, as in AlignBench"
        )
        parser.add_argument(
            "--samples", type=int, default=1, metavar="N", help="of each item of code, for pass@k"
        )
        parser.add_argument(
            "--shots",
            type=int,
            default=0,
            metavar="N",
            help="examples from the dev split, before a multiple-choice question",
        )
        parser.add_argument(
            "--fresh", action="store_true", help="ask the models again, and reuse no earlier answer"
        )

    def run(self, **options: Any) -> Result:
        options["version"] = options["release"]
        return self.run_stage(options, evaluate, preview_evaluation, EVALUATE_OPTIONS)
