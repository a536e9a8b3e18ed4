from argparse import ArgumentParser
from datetime import date
from typing import Any

from benchwright.chunks import chunked_rows
from benchwright.command import ProductCommand
from curation.queries import slices
from curation.queries.serializers import QuerySerializer, with_relations


class Command(ProductCommand):
    help = "List all queries, dropped ones too, as JSON Lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--where",
            action="append",
            default=[],
            metavar="KEY=VALUE",
            help="only those with this metadata; can be repeated",
        )
        for flag, when in (("--since", "on or after"), ("--until", "on or before")):
            parser.add_argument(
                flag, type=day, metavar="YYYY-MM-DD", help=f"only those asked {when} this day"
            )

    def run(self, **options: Any) -> None:
        queries = self.project(options).queries.filter(slices.where(options["where"]))
        if options["since"]:
            queries = queries.filter(asked_at__date__gte=options["since"])
        if options["until"]:
            queries = queries.filter(asked_at__date__lte=options["until"])
        for chunk in chunked_rows(with_relations(queries)):
            for row in QuerySerializer(chunk, many=True).data:
                self.print_json(row)


def day(text: str) -> date:
    """argparse names this function in its error."""
    return date.fromisoformat(text)
