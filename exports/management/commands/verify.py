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
        self.say("{project} {version} is intact. Items: {items}.".format(**result))
        if result["content_checked"]:
            self.say(f"Its items have the release's SHA-256: {result['sha256']}")
        else:
            self.say(f"Its manifest has the SHA-256: {result['manifest_sha256']}")
        return result
