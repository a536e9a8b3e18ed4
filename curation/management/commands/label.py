from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from benchwright.command import ProductCommand, Result, pick, positive
from benchwright.text import opening
from curation.classify.forms import LABEL_OPTIONS, add_label_arguments
from curation.classify.labelling import label_queries, least_sure
from curation.queries.actions import find_queries
from curation.queries.serializers import QuerySerializer, with_relations


class Command(ProductCommand):
    help = "Teach the classifier, starting with the queries that it is least sure of."

    def add_arguments(self, parser: ArgumentParser) -> None:
        listing, setting = verbs = self.add_verbs(
            parser, next="list the queries to label next", set="set or confirm their category"
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        listing.add_argument("--limit", type=positive, default=10, metavar="N")
        setting.add_argument("ids", nargs="+", type=positive, metavar="ID")
        add_label_arguments(setting)

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "set":
            queries = find_queries(project, options["ids"])
            done = label_queries(self.actor, project, queries, **pick(options, *LABEL_OPTIONS))
            self.say(f"Labelled: {done.labelled}. `benchwright classify` learns from it.")
            return asdict(done)
        unsure = with_relations(least_sure(project))[: options["limit"]]
        rows = [
            (query.pk, query.current.category, opening(query.current.question)) for query in unsure
        ]
        if rows:
            self.table(["Id", "Guess", "Question"], rows)
        else:
            self.say("No kept query is waiting for a label.")
        return {"queries": QuerySerializer(unsure, many=True).data}
