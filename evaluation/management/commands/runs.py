from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from evaluation.runs.actions import hide_run, runs_of
from evaluation.runs.api import RunSerializer

_COLUMNS = (
    *("id", "model", "version", "split", "judge", "board"),
    *("scored", "failed", "unscored", "hidden"),
)


class Command(ProductCommand):
    help = "List the evaluation runs, or take one off its leaderboard."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        change = parser.add_mutually_exclusive_group()
        change.add_argument("--hide", type=positive, metavar="ID")
        change.add_argument("--restore", type=positive, metavar="ID")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if id := options["hide"] or options["restore"]:
            hide_run(self.actor, project, id, hidden=bool(options["hide"]))
        runs = RunSerializer(runs_of(project), many=True).data
        self.table([*map(str.capitalize, _COLUMNS)], ([run[c] for c in _COLUMNS] for run in runs))
        return {"runs": runs}
