from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from exports.releases.api import ReleaseSerializer
from exports.sets.actions import find_set
from exports.sets.releasing import cut_release


class Command(ProductCommand):
    help = "Freeze an approved set as a version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        # Django's own --version flag has taken the plain name.
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument("--set", required=True, metavar="NAME")

    def run(self, **options: Any) -> Result:
        question_set = find_set(self.project(options), options["set"])
        release = cut_release(self.actor, question_set, options["release"])
        self.say(f"Released {release.version}. Items: {release.size}. SHA-256: {release.sha256}")
        alike = release.project.releases.filter(sha256=release.sha256).exclude(pk=release.pk)
        if same := alike.first():
            self.warn(f"It has exactly the items of {same.version}.")
        return ReleaseSerializer(release).data
