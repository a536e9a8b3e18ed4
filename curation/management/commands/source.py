from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result, positive
from benchwright.errors import NotFound
from benchwright.jobs.terminal import JobCommand
from benchwright.text import printable
from curation.sources.api import RejectionSerializer, SourceSerializer
from curation.sources.rejections import rejections_csv
from curation.sources.undoing import undo_import


class Command(JobCommand):
    help = "List the files that were read, print their rejected rows, or undo an import."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _list, rejections, undo = verbs = self.add_verbs(
            parser,
            list="show each file and its counts",
            rejections="print a file's rejected rows, as CSV",
            undo="remove a log's queries, if nobody has worked on them",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in (rejections, undo):
            verb.add_argument("id", type=positive, metavar="ID")

    def run(self, **options: Any) -> Result:
        sources = self.project(options).sources.all()
        if options["verb"] == "list":
            self.table(
                ["Id", "File", "Read", "Added", "Known", "Rejected", ""],
                [
                    (
                        source.pk,
                        source.name,
                        source.read,
                        source.added,
                        source.known,
                        source.rejected,
                        "undone" if source.undone_at else "",
                    )
                    for source in sources
                ],
            )
            return {"sources": [SourceSerializer(source).data for source in sources]}
        source = sources.filter(pk=options["id"]).first()
        if source is None:
            raise NotFound(f"This project has no file {options['id']}; see `source list`.")
        if options["verb"] == "undo":
            return self.run_job(lambda: undo_import(self.actor, source))
        if self.as_json:
            return {
                "rejections": [RejectionSerializer(row).data for row in source.rejections.all()]
            }
        for line in rejections_csv(source):
            self.stdout.write(printable(line.replace("\r\n", "\n")), ending="")
        return {}
