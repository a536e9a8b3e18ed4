from argparse import ArgumentParser
from typing import Any

from benchwright.chunks import chunked_rows
from benchwright.command import ProductCommand
from curation.queries.serializers import QuerySerializer, with_relations


class Command(ProductCommand):
    help = "List all queries, dropped ones too, as JSON Lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> None:
        for chunk in chunked_rows(with_relations(self.project(options).queries.all())):
            for row in QuerySerializer(chunk, many=True).data:
                self.print_json(row)
