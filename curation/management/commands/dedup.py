from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation.dedup.actions import dedup


class Command(JobCommand):
    help = "Merge exact copies, then paraphrases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> Result:
        return self.run_job(lambda: dedup(self.actor, self.project(options)))
