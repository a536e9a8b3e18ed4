from argparse import ArgumentParser
from typing import Any

from annotation.editing.actions import edit_query
from benchwright.command import ProductCommand, Result, positive
from curation.queries.actions import drop_query, find_query, restore_query
from curation.queries.serializers import QuerySerializer

_EDITABLE = ("question", "category", "subcategory", "reference")


class Command(ProductCommand):
    help = "Drop, restore or edit one query."

    def add_arguments(self, parser: ArgumentParser) -> None:
        drop, _restore, edit = verbs = self.add_verbs(
            parser,
            drop="take it out of the funnel",
            restore="undo its drop, for good",
            edit="add a revision, which voids its verification",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
            verb.add_argument("id", type=positive, metavar="ID")
        drop.add_argument("--note", default="", help="why")
        for field in _EDITABLE:
            edit.add_argument(f"--{field}", metavar="TEXT")

    def run(self, **options: Any) -> Result:
        query = find_query(self.project(options), options["id"])
        if options["verb"] == "drop":
            drop_query(self.actor, query, options["note"])
        elif options["verb"] == "restore":
            restore_query(self.actor, query)
        else:
            given = {field: options[field] for field in _EDITABLE if options[field] is not None}
            if not given:
                self.wrong_call(f"Give at least one of --{', --'.join(_EDITABLE)}.")
            edit_query(self.actor, query, query.current.number, **given)
        standing = f"dropped ({query.dropped})" if query.dropped else f"at stage {query.stage}"
        self.say(f"Query {query.pk} is {standing}, revision {query.current.number}.")
        return QuerySerializer(query).data
