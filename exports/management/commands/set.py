from argparse import ArgumentParser
from typing import Any

from benchwright.accounts.actions import curator_named
from benchwright.command import ProductCommand, Result, positive
from exports.sets import actions
from exports.sets.api import SetSerializer


class Command(ProductCommand):
    help = "Gather verified queries into a set, and approve it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        create, add, remove, approve = verbs = self.add_verbs(
            parser,
            create="gather verified queries",
            add="put one query in",
            remove="take one query out",
            approve="approve the set as it stands",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
            verb.add_argument("name", metavar="NAME")
        create.add_argument(
            "--size", type=positive, metavar="N", help="the hardest N, balanced over categories"
        )
        for verb in (add, remove):
            verb.add_argument("id", type=positive, metavar="ID")
        approve.add_argument("--as", dest="user", required=True, metavar="USER", help="a curator")

    def run(self, **options: Any) -> Result:
        project, name = self.project(options), options["name"]
        if options["verb"] == "create":
            question_set = actions.create_set(self.actor, project, name, options["size"])
            if question_set.queries.count() < (options["size"] or 0):
                self.warn(
                    f"Fewer than {options['size']} queries are verified; the set has them all."
                )
        elif options["verb"] in ("add", "remove"):
            question_set = actions.find_set(project, name)
            change = actions.add_to_set if options["verb"] == "add" else actions.remove_from_set
            change(self.actor, question_set, options["id"])
        else:
            question_set = actions.find_set(project, name)
            actions.approve_set(curator_named(options["user"], project), question_set)
        result = SetSerializer(question_set).data
        if count := result["undecided_pairs"]:
            self.warn(f"Pairs in this set that may be one question: {count}; see `pair --help`.")
        standing = "approved" if result["approved"] else "not approved"
        self.say(f"The set {name} is {standing}. Items: {result['items']}.")
        return result
