from typing import Any

from benchwright.command import Result
from benchwright.stages.command import StageCommand
from curation.difficulty.stage import KeepStage
from curation.models import Rule


class Command(StageCommand):
    stage = KeepStage()

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if options["dry_run"]:
            self._show(result)
        return result

    def _show(self, preview: Result) -> None:
        measure = "difficulty" if preview["by"] == Rule.HARDEST else "separation"
        self.table(
            ["Category", "Kept", "Dropped", f"Mean {measure} of those kept"],
            [
                (row["category"] or "(none)", row["kept"], row["dropped"], row["mean"])
                for row in preview["categories"]
            ],
        )
        self.say(f"Dry run. Would keep {preview['kept']}, and drop {preview['dropped']}.")
