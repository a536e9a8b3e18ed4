from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from exports.releases.actions import withdraw_release
from exports.releases.api import ReleaseSerializer
from exports.releases.lineage import find_release


class Command(ProductCommand):
    help = "Mark a release as not to be used. Its items, hash and version stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument("--reason", default="")

    def run(self, **options: Any) -> Result:
        release = find_release(self.project(options), options["release"])
        withdraw_release(self.actor, release, options["reason"])
        self.say(f"Withdrew {release.version}. Copies that were exported are not reached.")
        return ReleaseSerializer(release).data
