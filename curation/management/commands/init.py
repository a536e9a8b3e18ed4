from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from curation.classify.actions import init_project
from curation.classify.taxonomy import BUILT_IN, parse_taxonomy
from curation.sources.uploads import from_paths


class Command(ProductCommand):
    help = "Create a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--name", default="", help="the title on its pages")
        parser.add_argument(
            "--taxonomy", metavar="|".join([*BUILT_IN, "FILE"]), help="its categories"
        )

    def run(self, **options: Any) -> Result:
        taxonomy = options["taxonomy"]
        if taxonomy and taxonomy not in BUILT_IN:
            with from_paths([taxonomy]) as (upload,):
                taxonomy = parse_taxonomy(upload.file.read(), upload.name)
        project = init_project(
            self.actor, options["project"], name=options["name"], taxonomy=taxonomy
        )
        self.say(f"Created {project.slug}. Next: `benchwright ingest {project.slug} FILE`.")
        return {
            "project": project.slug,
            "categories": project.categories.filter(parent=None).count(),
        }
