from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation.arguments import add_file_arguments, pick
from curation.record.actions import record
from curation.sources.uploads import from_paths


class Command(JobCommand):
    help = "Take in answers or ratings that were made elsewhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        add_file_arguments(parser)
        parser.add_argument(
            "--source", default="", metavar="NAME", help="the ingested file that the ids are from"
        )
        parser.add_argument(
            "--release", default="", metavar="VERSION", help="the release that the ids are from"
        )
        parser.add_argument("--model", default="", metavar="NAME", help="of rows that name none")
        parser.add_argument("--rater", default="", metavar="NAME", help="of scores that name none")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        how = pick(options, "encoding", "source", "release", "model", "rater")
        with from_paths(options["files"]) as uploads:
            return self.run_job(lambda: record(self.actor, project, uploads, **how))
