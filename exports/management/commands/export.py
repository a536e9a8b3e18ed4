from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.command import ProductCommand, Result, pick
from exports.formats import DEFAULT_FORMAT, FORMATS
from exports.formats.item import PRIVATE
from exports.releases.api import ReleaseSerializer
from exports.releases.exporting import Options, export_release
from exports.releases.lineage import find_release


class Command(ProductCommand):
    help = "Write a release, its data card and its manifest to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="new or empty")
        parser.add_argument("--format", choices=FORMATS, default=DEFAULT_FORMAT)
        parser.add_argument(
            "--no-references",
            dest="references",
            action="store_false",
            help="leave out references and evidence, for a hidden test set",
        )
        parser.add_argument("--private", action="store_true", help="include the private split")
        parser.add_argument("--withdrawn", action="store_true", help="even if it is withdrawn")

    def run(self, **options: Any) -> Result:
        release = find_release(self.project(options), options["release"])
        how = Options(**pick(options, *vars(Options())))
        exported = export_release(self.actor, release, options["out"], how)
        for warning in exported.warnings:
            self.warn(warning)
        if exported.private_items and PRIVATE not in options["out"].resolve().name.lower():
            name = exported.archive.removesuffix(".zip")
            self.warn(f"The folder's name does not say that it is private; {name} would.")
        self.say(f"Wrote {', '.join(exported.entries)} to {options['out']}.")
        if private := release.size - exported.items:
            self.say(f"Private items that were left out: {private:,}. --private includes them.")
        return {**ReleaseSerializer(release).data, **vars(exported)}
