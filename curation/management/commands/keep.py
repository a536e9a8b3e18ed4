from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from curation.arguments import pick, share
from curation.difficulty.actions import keep_share, preview_share
from curation.models import Rule


class Command(JobCommand):
    help = "Keep another share of the queries that difficulty has scored. No model is called."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("keep", type=share, metavar="SHARE", help="of each category")
        parser.add_argument("--by", choices=Rule.values, help="default: as the last time")
        parser.add_argument("--dry-run", action="store_true", help="show what would be kept")

    def run(self, **options: Any) -> Result:
        project, how = self.project(options), pick(options, "keep", "by")
        if not options["dry_run"]:
            return self.run_job(lambda: keep_share(self.actor, project, **how))
        preview = preview_share(self.actor, project, **how)
        measure = "difficulty" if preview["by"] == Rule.HARDEST else "separation"
        self.table(
            ["Category", "Kept", "Dropped", f"Mean {measure} of those kept"],
            [
                (row["category"] or "(none)", row["kept"], row["dropped"], row["mean"])
                for row in preview["categories"]
            ],
        )
        self.say(f"Dry run. Would keep {preview['kept']}, and drop {preview['dropped']}.")
        return preview
