from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from curation.privacy.erasure import erase_query
from curation.queries.actions import find_query


class Command(ProductCommand):
    help = "Remove a query's text everywhere, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("id", type=positive, metavar="ID")

    def run(self, **options: Any) -> Result:
        erased = erase_query(self.actor, find_query(self.project(options), options["id"]))
        self.say(
            f"Erased query {options['id']}. Exact copies erased too: {len(erased.queries) - 1}."
        )
        for version in erased.withdrawn:
            self.warn(f"Release {version} held it, and is withdrawn. Its exported files still do.")
        return asdict(erased)
