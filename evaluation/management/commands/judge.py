from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from benchwright.command import Result
from benchwright.judging import builtin
from benchwright.judging.raters import HUMAN
from curation.arguments import names, pick
from curation.asking.command import AskingCommand
from curation.judges.choosing import working_judges
from evaluation.agreement.marks import raters_of
from evaluation.agreement.terminal import LEVELS, level_rows
from evaluation.judges import actions
from evaluation.judges.training import write_training_data


class Command(AskingCommand):
    help = "Try a judge on rated answers, fit your own, or export data to train one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        list_, score, fit, data = self.add_verbs(
            parser,
            list="show who can judge, and who has rated",
            score="have a judge score the answers that another rater has, for `agreement`",
            fit="fit the builtin scorer to a rater, under a new name",
            data="write critiques and people's ratings as chats, split by question",
        )
        for verb in (list_, fit, data):
            verb.add_argument("project", metavar="PROJECT")
        super().add_arguments(score)
        score.add_argument("judge", metavar="JUDGE")
        score.add_argument("--against", default=HUMAN, metavar="RATER", help="default: human")
        score.add_argument("--without-reference", action="store_true")
        fit.add_argument("name", metavar="NAME")
        fit.add_argument("--to", default=HUMAN, metavar="RATER", help="default: human")
        data.add_argument("--out", required=True, type=Path, metavar="DIR")
        data.add_argument(
            "--raters",
            type=names,
            default=[],
            metavar="A,B",
            help="default: people and every model",
        )

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "score":
            stage = actions.score_rated, actions.preview_scoring, actions.SCORE_OPTIONS
            return self.run_stage(options, *stage)
        if options["verb"] == "fit":
            how = pick(options, "name", "to")
            found = self.run_job(partial(actions.fit_judge, self.actor, project, **how))
            self.say(f"Against {found['to']}, on the held-out questions:")
            rows = level_rows(found["name"], found["fitted"])
            self.table(LEVELS, [*rows, *level_rows(builtin.NAME, found["builtin"])])
            return found
        if options["verb"] == "data":
            written = write_training_data(self.actor, project, options["out"], options["raters"])
            self.say("Chats written: train {train}, validation {validation}.".format_map(written))
            return written
        known = {"judges": working_judges(project), "raters": raters_of(project)}
        for name, values in known.items():
            self.say(f"{name.capitalize()}: {', '.join(values) or 'none'}")
        return {**known, "fitted": actions.fitted_judges(project)}
