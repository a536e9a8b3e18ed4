from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from evaluation.leaderboard.display import interval_of, two_places
from evaluation.trend.report import trend_of


class Command(ProductCommand):
    help = "Show each model over the versions, and on the newest version's scale."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--judge", default="", metavar="J", help="default: the newest run's")

    def run(self, **options: Any) -> Result:
        trend: Result = trend_of(self.actor, self.project(options), options["judge"])
        for warning in trend["warnings"]:
            self.warn(warning)
        versions = [each["version"] for each in trend["versions"]]
        rows = []
        changes = []
        for row in trend["models"]:
            scores = {each["version"]: each["overall"] for each in row["scores"]}
            measured = (two_places(scores.get(version)) for version in versions)
            rows.append(
                [row["model"], *measured, two_places(row["linked"]), interval_of(row), row["note"]]
            )
            for each in row["scores"]:
                if change := each["change"]:
                    parts = (
                        two_places(change[name]) for name in ("total", "items", "judge", "model")
                    )
                    changes.append(
                        [row["model"], f"{change['since']} to {each['version']}", *parts]
                    )
        self.table(["Model", *versions, f"On {versions[-1]}'s scale", "95% interval", "Note"], rows)
        if changes:
            self.say("")
            self.table(
                ["Model", "Versions", "Change", "By the items", "By the judge", "By the model"],
                changes,
            )
        return trend
