import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from benchwright.command import ProductCommand, Result
from benchwright.errors import Refused
from benchwright.models import Project
from curation.classify import editing
from curation.classify.api import LogLabelsSerializer
from curation.classify.mapping import log_labels, map_labels
from curation.classify.suggesting import Target
from curation.classify.taxonomy import TAXONOMY_METAVAR, dump_taxonomy, read_taxonomy


class Command(ProductCommand):
    help = "Show, replace or rename a project's categories, or map a log's labels onto them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _show, load, rename, map_verb = verbs = self.add_verbs(
            parser,
            show="print it as JSON, to edit and load",
            load="replace it; queries keep their labels",
            rename="rename a category, in the taxonomy and on its queries",
            map="list the labels outside the taxonomy, or map them onto it, for later logs too",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        load.add_argument("taxonomy", metavar=TAXONOMY_METAVAR)
        rename.add_argument("category", metavar="CATEGORY")
        rename.add_argument("subcategory", nargs="?", default="", metavar="SUBCATEGORY")
        rename.add_argument("--to", required=True, metavar="NAME")
        map_verb.add_argument("labels", nargs="*", metavar="LABEL")
        choice = map_verb.add_mutually_exclusive_group().add_argument
        choice("--to", metavar="CATEGORY", help="give their queries this category")
        choice("--clear", action="store_true", help="leave their queries to the classifier")
        choice("--undo", action="store_true", help="give their queries the label back")
        choice("--suggested", action="store_true", help="take the suggestions; all, with no LABEL")
        map_verb.add_argument("--subcategory", default="", metavar="NAME", help="with --to")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "map":
            return self._map(project, options)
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

    def _map(self, project: Project, options: dict[str, Any]) -> Result:
        done = {}
        choices = _choices(project, options)
        if choices is not None:
            mapped = map_labels(self.actor, project, choices)
            self.say(f"Queries relabelled: {mapped.relabelled}.")
            if mapped.left_alone:
                self.say(f"Left alone, as people labelled or worked on them: {mapped.left_alone}.")
            done = asdict(mapped)
        labels = log_labels(project)
        rows = [
            (each.label, each.queries, _describe(each.mapped_to), _describe(each.suggestion))
            for each in labels
        ]
        if rows:
            self.table(["Label", "Queries", "Mapped to", "Suggestion"], rows)
        else:
            self.say("No query has a label outside the taxonomy.")
        return {**done, **LogLabelsSerializer({"labels": labels}).data}


def _choices(project: Project, options: dict[str, Any]) -> dict[str, Target | None] | None:
    """None if the labels are only to be listed."""
    labels = options["labels"]
    if options["subcategory"] and not options["to"]:
        raise Refused("--subcategory needs --to.")
    if options["suggested"]:
        return _suggested(project, labels)
    has_choice = bool(options["to"] or options["clear"] or options["undo"])
    if has_choice != bool(labels):
        raise Refused("Name the labels, and one of --to, --clear, --undo and --suggested.")
    if not labels:
        return None
    if options["undo"]:
        return dict.fromkeys(labels)
    return dict.fromkeys(labels, Target(options["to"] or "", options["subcategory"]))


def _suggested(project: Project, labels: list[str]) -> dict[str, Target | None]:
    sure = {each.label: each for each in log_labels(project) if each.suggestion}
    for label in labels:
        if label not in sure:
            raise Refused(f"There is no suggestion for “{label}”; use --to or --clear.")
    unmapped = [label for label, each in sure.items() if each.mapped_to is None]
    return {label: sure[label].suggestion for label in labels or unmapped}


def _describe(target: Target | None) -> str:
    if target is None:
        return ""
    return " / ".join(filter(None, target)) or "(cleared)"
