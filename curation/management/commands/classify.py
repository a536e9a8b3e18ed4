from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation.classify.actions import classify


class Command(JobCommand):
    help = "Give unlabelled queries a category."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> Result:
        result = self.run_job(lambda: classify(self.actor, self.project(options)))
        if result["tested"]:
            self.say(f"Five-fold accuracy: {result['accuracy']:.0%}, on {result['tested']} labels.")
        return result
