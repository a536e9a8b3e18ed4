from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.errors import NotFound
from curation.dedup.actions import decide_pair
from curation.models import Decision, Pair


class Command(ProductCommand):
    help = "Decide whether two similar queries are one question."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for verb in self.add_verbs(parser, same="merge them", different="keep both"):
            verb.add_argument("project", metavar="PROJECT")
            verb.add_argument(
                "ids", nargs=2, type=positive, metavar="ID", help="see `similar_to` in `queries`"
            )

    def run(self, **options: Any) -> Result:
        one, other = ids = options["ids"]
        pair = Pair.objects.filter(
            project=self.project(options), query__in=ids, match__in=ids
        ).first()
        if pair is None:
            raise NotFound(f"Queries {one} and {other} are not a pair to review.")
        decide_pair(self.actor, pair, Decision(options["verb"]))
        self.say(f"Queries {one} and {other}: {options['verb']}.")
        return {"queries": ids, "decision": options["verb"]}
