from typing import Any

from benchwright.command import Result, pick
from benchwright.models import Job, Project
from benchwright.stages.command import StageCommand
from benchwright.text import opening
from curation.dedup.api import OverlapSerializer
from curation.dedup.overlaps import open_overlaps
from curation.dedup.stage import DedupStage

_SHOWN = 20


class Command(StageCommand):
    stage = DedupStage()

    def run(self, **options: Any) -> Result:
        reading = pick(options, "column", "encoding", "plain", "no_header")
        if any(reading.values()) and not options["uploads"]:
            self.wrong_call("--column, --encoding, --plain and --no-header go with --against.")
        result = super().run(**options)
        if not options["uploads"]:
            return result
        self.say(f"Queries that overlap: {result['overlaps']}.")
        job = Job.objects.get(pk=result["job"])
        names = [file["name"] for file in job.options["files"]]
        return {**result, "matches": self._matches(job.project, names)}

    def _matches(self, project: Project, names: list[str]) -> Any:
        found = OverlapSerializer(open_overlaps(project).filter(file__in=names), many=True).data
        rows = [
            (
                *(each["query"], opening(each["question"]), each["closeness"]),
                *(f"{each['file']}:{each['line']}", opening(each["text"])),
            )
            for each in found[:_SHOWN]
        ]
        if rows:
            self.table(["Query", "Question", "Match", "Row", "Its text"], rows)
        if len(found) > _SHOWN and not self.as_json:
            self.say("--json and the Dedup page list the rest.")
        return found
