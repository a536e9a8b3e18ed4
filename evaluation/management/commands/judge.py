from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.command import Result
from benchwright.judging import builtin
from benchwright.stages.command import add_stage_arguments
from benchwright.text import split_names
from curation.inference.stage import InferenceCommand
from evaluation.agreement.study import LEVEL_COLUMNS, level_rows
from evaluation.judges.api import list_judges
from evaluation.judges.stage import FitStage, ScoreRatedStage
from evaluation.judges.training import write_training_data


class Command(InferenceCommand):
    help = "Try a judge on rated answers, fit your own, or export data to train one."
    stage = ScoreRatedStage()

    def add_arguments(self, parser: ArgumentParser) -> None:
        list_, score, fit, data = self.add_verbs(
            parser,
            list="show who can judge, and who has rated",
            score="have a judge score the answers that another rater has, for `agreement`",
            fit="fit the builtin scorer to a rater, under a new name",
            data="write critiques and people's ratings as chats, split by question",
        )
        add_stage_arguments(score, self.stage)
        add_stage_arguments(fit, FitStage())
        for verb in (list_, data):
            verb.add_argument("project", metavar="PROJECT")
        data.add_argument("--out", required=True, type=Path, metavar="DIR")
        data.add_argument(
            "--raters",
            type=split_names,
            default=[],
            metavar="A,B",
            help="default: people and every model",
        )

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "score":
            return super().run(**options)
        if options["verb"] == "fit":
            found = self.run_stage(FitStage(), options)
            self.say(f"Against {found['to']}, on the held-out questions:")
            rows = level_rows(found["name"], found["fitted"])
            self.table(LEVEL_COLUMNS, [*rows, *level_rows(builtin.NAME, found["builtin"])])
            return found
        if options["verb"] == "data":
            written = write_training_data(self.actor, project, options["out"], options["raters"])
            self.say("Chats written: train {train}, validation {validation}.".format_map(written))
            return written
        known = list_judges(project)
        self.say(f"Judges: {', '.join(known['judges']) or 'none'}")
        self.say(f"Raters: {', '.join(known['raters']) or 'none'}")
        return known
