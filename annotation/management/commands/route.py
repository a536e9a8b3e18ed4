from argparse import ArgumentParser
from typing import Any

from annotation.routing.actions import route
from benchwright.command import Result, positive
from benchwright.jobs.terminal import JobCommand


class Command(JobCommand):
    help = "Make tasks for the annotators."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--limit", type=positive, metavar="N", help="the hardest N, balanced over categories"
        )
        parser.add_argument("--unscored", action="store_true", help="also those with no score")

    def run(self, **options: Any) -> Result:
        return self.run_job(
            lambda: route(self.actor, self.project(options), options["limit"], options["unscored"])
        )
