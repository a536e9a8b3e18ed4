from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from curation.erasure.actions import purge_originals


class Command(ProductCommand):
    help = "Delete the originals of redacted queries, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> Result:
        count = purge_originals(self.actor, self.project(options))
        self.say(f"Originals deleted: {count}.")
        return {"originals": count}
