from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from benchwright.models import Project
from benchwright.text import opening
from curation.arguments import pick
from curation.dedup.actions import dedup
from curation.dedup.overlaps import open_overlaps
from curation.dedup.serializers import OverlapSerializer
from curation.sources.uploads import from_paths

_SHOWN = 20


class Command(JobCommand):
    help = "Merge copies and sure paraphrases, and list unsure pairs for review."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--fast", action="store_true", help="skip the transformer, and merge less"
        )
        parser.add_argument(
            "--merge-translations",
            action=BooleanOptionalAction,
            help="between Chinese and other languages; the project remembers it",
        )
        parser.add_argument(
            "--against",
            action="append",
            default=[],
            metavar="FILE",
            help="then flag the queries that this benchmark or training set also has",
        )
        parser.add_argument("--column", default="", metavar="C", help="that file's question column")
        parser.add_argument("--encoding", default="", metavar="E", help="default: detected")
        parser.add_argument("--plain", action="store_true", help="each of its lines is a question")
        parser.add_argument("--no-header", action="store_true", help="its columns go by number")

    def run(self, **options: Any) -> Result:
        how = pick(options, "column", "encoding", "plain", "no_header")
        if any(how.values()) and not options["against"]:
            self.wrong_call("--column, --encoding, --plain and --no-header go with --against.")
        project, rules = self.project(options), pick(options, "fast", "merge_translations")
        with from_paths(options["against"]) as files:
            result = self.run_job(lambda: dedup(self.actor, project, against=files, **rules, **how))
        if not files:
            return result
        self.say(f"Queries that overlap: {result['overlaps']}.")
        return {**result, "matches": self._matches(project, [file.name[:255] for file in files])}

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
