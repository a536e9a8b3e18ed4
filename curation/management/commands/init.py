from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from curation.classify.actions import init_project
from curation.classify.taxonomy import TAXONOMY_METAVAR, read_taxonomy


class Command(ProductCommand):
    help = "Create a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--name", default="", help="the title on its pages")
        parser.add_argument("--taxonomy", metavar=TAXONOMY_METAVAR, help="its categories")

    def run(self, **options: Any) -> Result:
        taxonomy = read_taxonomy(options["taxonomy"] or None)
        project = init_project(
            self.actor, options["project"], name=options["name"], taxonomy=taxonomy
        )
        self.say(f"Created {project.slug}. Next: `benchwright ingest {project.slug} FILE`.")
        return {
            "project": project.slug,
            "categories": project.categories.filter(parent=None).count(),
        }
