from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.text import opening
from curation.dedup import clusters
from curation.queries.actions import find_query


class Command(ProductCommand):
    help = "See, split or rearrange a query and those that were merged into it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        show, split, keep = verbs = self.add_verbs(
            parser,
            show="list the cluster that a query is in",
            split="move merged queries to a cluster of their own",
            keep="keep a merged query in the place of its representative",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        split.add_argument("ids", nargs="+", type=positive, metavar="ID")
        for verb in (show, keep):
            verb.add_argument("id", type=positive, metavar="ID")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "split":
            head = clusters.split_cluster(self.actor, project, options["ids"])
        elif options["verb"] == "keep":
            head = clusters.make_representative(self.actor, find_query(project, options["id"]))
        else:
            query = find_query(project, options["id"])
            head = query.duplicate_of or query
        members = list(clusters.members_of(head))
        rows = [
            (each.pk, each.dropped or "kept", opening(each.current.question))
            for each in [head, *members]
        ]
        self.table(["Id", "State", "Question"], rows)
        return {"representative": head.pk, "merged": [query.pk for query in members]}
