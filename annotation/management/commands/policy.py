from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from functools import partial
from typing import Any

from annotation.models import Policy
from annotation.team.api import PolicySerializer
from annotation.team.policy import lacks_controls, set_policy, wants_more_verifiers
from annotation.team.terminal import offer_reverify, run_reverify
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
        add_share = partial(add, type=float, metavar="SHARE")
        add_share("--second-verifier", help="the most doubtful share gets one, who answers first")
        add_share("--controls", help="of verify tasks, from 0 to 1")
        add("--entry-controls", type=_count, metavar="N", help="a newcomer must pass, in a row")
        add_names("--needs-evidence", help="categories or subcategories; '' for none")
        add_names("--needs-criteria", help="categories or subcategories; '' for none")
        add_names("--blocking", help="checks to mend or dismiss before a submission; '' for none")
        add_names("--shown-metadata", help="keys of a row's metadata that tasks show; '' for none")
        add("--model", metavar="M", help="reads claims, and tries criteria; '' for none")
        add_names("--private-hosts", help="may be fetched, though private; '' for none")
        add_switch = partial(add, action=BooleanOptionalAction)
        add_switch("--answer-first", help="verifiers answer before they see the reference")
        add_switch("--fetch", help="fetch the evidence's pages")
        parser.add_argument(
            "--reverify", action="store_true", help="reopen items that have too few verifiers"
        )

    def run(self, **options: Any) -> Result:
        given = {name: options[name] for name in PolicySerializer().get_fields() if name in options}
        if given.get("guidelines"):
            given["guidelines"] = read_text(given["guidelines"])
        project = self.project(options)
        before = Policy.of(project)
        policy = set_policy(self.actor, project, **given)
        result = PolicySerializer(policy).data
        self.settings_table(result)
        if lacks_controls(policy):
            self.warn("No control is in use yet. `control propose` makes some.")
        if options["reverify"]:
            return {**result, **run_reverify(self, project, None)}
        if wants_more_verifiers(before, policy):
            offer_reverify(self, project, None)
        return result


def _count(value: str) -> int:
    return 0 if value == "0" else positive(value)
