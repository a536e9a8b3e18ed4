from argparse import ArgumentParser
from functools import partial
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from benchwright.judging.raters import HUMAN
from curation.inference.judges.choosing import find_judge
from curation.inference.judges.local import LocalJudge
from evaluation.agreement.study import LEVEL_COLUMNS, agreement, level_rows, survey
from evaluation.judges.cases import RatedCases
from evaluation.judges.stage import ScoreRatedOptions, ScoreRatedStage


class Command(JobCommand):
    help = "Measure how far one rater agrees with another."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--rater", metavar="A", help="default: every judge")
        parser.add_argument("--against", default=HUMAN, metavar="B", help="default: human")
        parser.add_argument(
            "--without-reference", action="store_true", help="A's scores with none shown"
        )

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        rater = options["rater"]
        against = options["against"]
        without = options["without_reference"]
        if not rater:
            everyone = survey(self.actor, project, against)
            rows = [*everyone["judges"], *everyone["people"]]
            lines = (line for row in rows for line in level_rows(_label(row), row))
            self.table(LEVEL_COLUMNS, lines)
            for row in rows:
                self._say_the_rest(row)
            return everyone
        # The builtin scorer costs nothing, so it first scores what the other side has.
        for judge, other, withheld in ((rater, against, without), (against, rater, False)):
            if isinstance(find_judge(project, judge), LocalJudge) and RatedCases(project, other):
                scoring = ScoreRatedOptions(judge=judge, against=other, without_reference=withheld)
                self.run_job(partial(ScoreRatedStage().start, self.actor, project, scoring))
        found = agreement(self.actor, project, rater, against, without)
        self.say(
            "{rater} against {against}: {answers} answers to {questions} questions.".format_map(
                found
            )
        )
        self.table(LEVEL_COLUMNS, level_rows(_label(found), found))
        self._say_the_rest(found)
        if length_bias := found["length_bias"]:
            correlation = length_bias["correlation"]
            self.say(f"Bias toward long answers, as a correlation: {correlation:+.2f}.")
        if self_bias := found["self_bias"]:
            self.say(
                "Bias toward {model}, in points out of 10: {points:+.2f}.".format_map(self_bias)
            )
        for note in found["notes"]:
            self.warn(note)
        return found

    def _say_the_rest(self, row: Result) -> None:
        if row["mean_difference"] is not None:
            self.say(f"{_label(row)}: mean difference {row['mean_difference']:+.2f} of 10.")
        if criteria := row["criteria"]:
            kappa = "–" if criteria["kappa"] is None else f"{criteria['kappa']:.2f}"
            self.say(
                f"{_label(row)}: of {criteria['n']} verdicts on criteria, {criteria['equal']:.0%} "
                f"are equal; F1 {criteria['f1']:.2f}, κ {kappa}."
            )


def _label(row: Result) -> str:
    return f"{row['rater']}{' (no reference)' if row.get('without_reference') else ''}"
