from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from functools import partial
from typing import Any

from annotation.team.api import PolicySerializer
from annotation.team.policy import set_policy
from benchwright.command import ProductCommand, Result, positive, read_text
from benchwright.text import split_names


class Command(ProductCommand):
    help = "Show or change how references are written, verified and checked."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        # A flag that is left out is absent from the options, and its setting stays.
        add = partial(parser.add_argument, default=SUPPRESS)
        add_names = partial(add, type=split_names, metavar="A,B")
        add("--guidelines", metavar="FILE", help="Markdown, shown beside every task; '' for none")
        add("--verifiers", type=positive, metavar="N", help="for each reference")
        add_names("--needs-evidence", help="categories or subcategories; '' for none")
        add_names("--blocking", help="checks to mend or dismiss before a submission; '' for none")
        add_names("--shown-metadata", help="keys of a row's metadata that tasks show; '' for none")
        add("--model", metavar="M", help="reads each claim against the quotes; '' for none")
        add_names("--private-hosts", help="may be fetched, though private; '' for none")
        add_switch = partial(add, action=BooleanOptionalAction)
        add_switch("--answer-first", help="verifiers answer before they see the reference")
        add_switch("--fetch", help="fetch the evidence's pages")

    def run(self, **options: Any) -> Result:
        given = {name: options[name] for name in PolicySerializer().get_fields() if name in options}
        if given.get("guidelines"):
            given["guidelines"] = read_text(given["guidelines"])
        result = PolicySerializer(set_policy(self.actor, self.project(options), **given)).data
        self.settings_table(result)
        return result
