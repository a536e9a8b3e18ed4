from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation.arguments import add_panel_arguments, pick
from curation.difficulty.actions import PANEL_OPTIONS, difficulty, preview_difficulty


class Command(JobCommand):
    help = "Have a panel of models answer, and keep the hardest queries."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        add_panel_arguments(parser)
        parser.add_argument("--dry-run", action="store_true", help="count the calls, and make none")

    def run(self, **options: Any) -> Result:
        project, how = self.project(options), pick(options, *PANEL_OPTIONS)
        if not options["dry_run"]:
            return self.run_job(lambda: difficulty(self.actor, project, **how))
        preview = preview_difficulty(self.actor, project, **how)
        self.say(f"Dry run. Queries: {preview['queries']}.")
        self.table(["Model", "Calls"], preview["calls"].items())
        return preview
