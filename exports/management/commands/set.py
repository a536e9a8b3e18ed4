from argparse import ArgumentParser
from typing import Any

from benchwright.access import Actor, role_in
from benchwright.accounts.actions import find_user
from benchwright.command import ProductCommand, Result, positive
from benchwright.errors import Forbidden
from benchwright.models import Door, Role
from exports.sets import actions
from exports.sets.api import SetSerializer


class Command(ProductCommand):
    help = "Gather verified queries into a set, and approve it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        create, remove, approve = verbs = self.add_verbs(
            parser,
            create="gather verified queries",
            remove="take one query out",
            approve="approve the set as it stands",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
            verb.add_argument("name", metavar="NAME")
        create.add_argument(
            "--size", type=positive, metavar="N", help="the hardest N, balanced over categories"
        )
        remove.add_argument("id", type=positive, metavar="ID")
        approve.add_argument("--as", dest="user", required=True, metavar="USER", help="a curator")

    def run(self, **options: Any) -> Result:
        project, name = self.project(options), options["name"]
        if options["verb"] == "create":
            question_set = actions.create_set(self.actor, project, name, options["size"])
            if question_set.queries.count() < (options["size"] or 0):
                self.warn(
                    f"Fewer than {options['size']} queries are verified; the set has them all."
                )
        elif options["verb"] == "remove":
            question_set = actions.find_set(project, name)
            actions.remove_from_set(self.actor, question_set, options["id"])
        else:
            question_set = actions.find_set(project, name)
            approver = Actor(find_user(options["user"]), Door.COMMAND)
            if role_in(approver, project) != Role.CURATOR:
                raise Forbidden(f"{options['user']} is not a curator of {project.slug}.")
            actions.approve_set(approver, question_set)
        result = SetSerializer(question_set).data
        standing = "approved" if result["approved"] else "not approved"
        self.say(f"The set {name} is {standing}. Items: {result['items']}.")
        return result
