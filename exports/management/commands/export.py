from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.command import ProductCommand, Result
from exports.formats import DEFAULT_FORMAT, FORMATS
from exports.releases.actions import find_release
from exports.releases.api import ReleaseSerializer
from exports.releases.exporting import export_release


class Command(ProductCommand):
    help = "Write a release and its manifest to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="new or empty")
        parser.add_argument("--format", choices=FORMATS, default=DEFAULT_FORMAT)

    def run(self, **options: Any) -> Result:
        release = find_release(self.project(options), options["release"])
        files = export_release(self.actor, release, options["out"], options["format"])
        self.say(f"Wrote {' and '.join(files)} to {options['out']}.")
        return {**ReleaseSerializer(release).data, "files": files}
