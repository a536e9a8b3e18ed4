from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from benchwright.text import opening
from curation.models import Finding
from curation.models.findings import LABELS
from curation.privacy.api import FindingSerializer


class Command(ProductCommand):
    help = "List the open flags of the kept queries."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--check", choices=sorted(LABELS), metavar="NAME", help="only this one")

    def run(self, **options: Any) -> Result:
        found = Finding.objects.filter(project=self.project(options), query__dropped="").open()
        if options["check"]:
            found = found.filter(name=options["check"])
        findings = found.select_related("query", "answer").order_by("query", "pk")
        rows = [
            (
                each.query_id,
                each.query.source_id,
                each.name,
                opening(each.words),
                opening(each.note),
            )
            for each in findings
        ]
        if rows:
            self.table(["Query", "Id in the file", "Check", "Words", "Note"], rows)
        else:
            self.say("No flag is open.")
        return {"findings": FindingSerializer(findings, many=True).data}
