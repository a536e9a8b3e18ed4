from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation.arguments import add_column_arguments, pick
from curation.sources.uploads import from_paths
from exports.adopt.actions import adopt


class Command(JobCommand):
    help = "Make a release of a published benchmark, with its ids and text untouched."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("release", metavar="VERSION")
        add_column_arguments(parser)
        parser.add_argument(
            "--skip-bad", action="store_true", help="leave out the rows that cannot be used"
        )

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        how = pick(options, "column", "map", "encoding", "no_header", "kind", "skip_bad")
        with from_paths(options["files"]) as uploads:
            return self.run_job(
                lambda: adopt(self.actor, project, options["release"], uploads, **how)
            )
