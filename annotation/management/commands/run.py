from argparse import ArgumentParser
from typing import Any

from annotation.routing.actions import run
from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation import arguments
from curation.asking.command import add_asking_arguments
from curation.difficulty.actions import PANEL_OPTIONS
from curation.sources.uploads import from_paths


class Command(JobCommand):
    help = "Ingest, dedup, classify, difficulty and route, in one go."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        arguments.add_log_arguments(parser)
        arguments.add_panel_arguments(parser)
        add_asking_arguments(parser)

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        how = arguments.pick(options, *arguments.LOG_OPTIONS, *PANEL_OPTIONS)
        with from_paths(options["files"]) as uploads:
            return self.run_job(lambda: run(self.actor, project, uploads, **how))
