from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.command import ProductCommand, Result
from exports.manifest import verify


class Command(ProductCommand):
    help = "Check an exported folder against its manifest. Needs no database."
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")

    def run(self, **options: Any) -> Result:
        result = verify(options["folder"])
        self.say(
            "{project} {version} is intact. Items: {items}. SHA-256: {sha256}".format(**result)
        )
        return result
