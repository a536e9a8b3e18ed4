from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result
from benchwright.jobs.registry import summarise
from benchwright.jobs.terminal import JobCommand
from curation.arguments import LOG_OPTIONS, add_log_arguments, pick
from curation.ingest import job
from curation.ingest.actions import ingest, preview_ingest
from curation.sources.uploads import from_paths


class Command(JobCommand):
    help = "Read queries from logs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        add_log_arguments(parser)
        parser.add_argument(
            "--dry-run", action="store_true", help="show what was detected, and write nothing"
        )

    def run(self, **options: Any) -> Result:
        project, how = self.project(options), pick(options, *LOG_OPTIONS)
        with from_paths(options["files"]) as uploads:
            if not options["dry_run"]:
                return self.run_job(lambda: ingest(self.actor, project, uploads, **how))
            preview = preview_ingest(self.actor, project, uploads, **how)
        for file in preview["files"]:
            columns = ", ".join(f"{field} from “{name}”" for field, name in file["columns"].items())
            kind = ", ".join(filter(None, [file["format"], file["encoding"]]))
            self.say(f"{file['name']}: {kind}; {columns}.")
            self.table(["Line", "Id", "Question", "Category", "Outcome"], map(_cells, file["rows"]))
        for warning in preview["warnings"]:
            self.warn(warning)
        self.say(f"Dry run. {summarise(job.KIND, preview)}")
        return preview


def _cells(row: dict[str, Any]) -> list[object]:
    text = " ".join(row["text" if "rejected" in row else "question"].split())
    outcome = f"rejected: {row['rejected']}" if "rejected" in row else row["dropped"] or "kept"
    shown = text if len(text) <= 60 else f"{text[:59]}…"
    return [row["line"], row.get("source_id", ""), shown, row.get("category", ""), outcome]
