import json
from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from curation.classify import editing
from curation.classify.taxonomy import TAXONOMY_METAVAR, dump_taxonomy, read_taxonomy


class Command(ProductCommand):
    help = "Show, replace or rename a project's categories."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _show, load, rename = verbs = self.add_verbs(
            parser,
            show="print it as JSON, to edit and load",
            load="replace it; queries keep their labels",
            rename="rename a category, in the taxonomy and on its queries",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        load.add_argument("taxonomy", metavar=TAXONOMY_METAVAR)
        rename.add_argument("category", metavar="CATEGORY")
        rename.add_argument("subcategory", nargs="?", default="", metavar="SUBCATEGORY")
        rename.add_argument("--to", required=True, metavar="NAME")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "load":
            editing.load_taxonomy(self.actor, project, read_taxonomy(options["taxonomy"]))
        elif options["verb"] == "rename":
            entry = editing.find_category(project, options["category"], options["subcategory"])
            editing.save_category(self.actor, entry, options["to"])
        taxonomy = dump_taxonomy(project)
        if options["verb"] != "show":
            self.say(f"Saved. Categories: {len(taxonomy['categories'])}.")
        elif not self.as_json:
            self.say(json.dumps(taxonomy, ensure_ascii=False, indent=2))
        return taxonomy
