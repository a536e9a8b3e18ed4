from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, read_text
from curation.inference.api import PromptSerializer
from curation.inference.prompts import LABELS, find_prompt, prompts_of, set_prompt


class Command(ProductCommand):
    help = "Show or change a project's prompts and its rubric."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _listing, show, reset, setting = verbs = self.add_verbs(
            parser,
            list="their names and versions",
            show="print one",
            reset="go back to the shipped text",
            set="make a file its next version",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in (show, reset, setting):
            verb.add_argument("name", choices=LABELS, metavar="NAME", help=", ".join(LABELS))
        setting.add_argument("file", metavar="FILE", help="- is stdin")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        if verb == "list":
            rows = PromptSerializer([*prompts_of(project).values()], many=True).data
            self.table(
                ["Name", "Version", "Text"],
                [
                    (row["name"], row["version"], "shipped" if row["shipped"] else "edited")
                    for row in rows
                ],
            )
            return {"prompts": rows}
        if verb == "show":
            prompt = find_prompt(project, options["name"])
            if not self.as_json:
                self.say(prompt.text)
        else:
            text = read_text(options["file"]) if verb == "set" else None
            prompt = set_prompt(self.actor, project, options["name"], text)
            self.say(f"{prompt.name} is at version {prompt.version}.")
        return PromptSerializer(prompt).data
