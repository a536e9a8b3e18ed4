from typing import Any

from benchwright.command import Result
from benchwright.jobs.registry import summarise
from benchwright.stages.command import StageCommand
from curation.ingest import job
from curation.ingest.stage import IngestStage


class Command(StageCommand):
    stage = IngestStage()

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if options["dry_run"]:
            self._show(result)
        return result

    def _show(self, preview: Result) -> None:
        for file in preview["files"]:
            columns = ", ".join(f"{field} from “{name}”" for field, name in file["columns"].items())
            kind = ", ".join(filter(None, [file["format"], file["encoding"]]))
            self.say(f"{file['name']}: {kind}; {columns}.")
            self.table(["Line", "Id", "Question", "Category", "Outcome"], map(_cells, file["rows"]))
        for warning in preview["warnings"]:
            self.warn(warning)
        self.say(f"Dry run. {summarise(job.KIND, preview)}")


def _cells(row: dict[str, Any]) -> list[object]:
    if "rejected" in row:
        text = row["text"]
        outcome = f"rejected: {row['rejected']}"
    else:
        text = row["question"]
        outcome = row["dropped"] or "kept"
        if row["earlier_messages"]:
            outcome += f"; earlier messages: {row['earlier_messages']}"
    text = " ".join(text.split())
    shown = text if len(text) <= 60 else f"{text[:59]}…"
    return [row["line"], row.get("source_id", ""), shown, row.get("category", ""), outcome]
