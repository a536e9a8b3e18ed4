from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.errors import NotFound
from benchwright.models import Project
from benchwright.text import opening
from curation.dedup import review
from curation.dedup.actions import decide_pair, reopen_pair
from curation.dedup.api import PairSerializer
from curation.models import Decision, Pair


class Command(ProductCommand):
    help = "Decide whether two similar queries are one question."

    def add_arguments(self, parser: ArgumentParser) -> None:
        listing, *deciding = verbs = self.add_verbs(
            parser,
            list="the pairs to review, the likeliest first",
            same="merge them",
            different="keep both",
            reopen="take the decision back",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        listing.add_argument("--limit", type=positive, default=20, metavar="N")
        for verb in deciding:
            verb.add_argument("ids", nargs=2, type=positive, metavar="ID", help="two queries")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        if verb == "list":
            return self._list(project, options["limit"])
        one, other = ids = options["ids"]
        pair = Pair.objects.filter(project=project, query__in=ids, match__in=ids).first()
        if pair is None:
            raise NotFound(f"Queries {one} and {other} are not a pair to review.")
        if verb == "reopen":
            reopen_pair(self.actor, pair)
        else:
            decide_pair(self.actor, pair, Decision(verb))
        self.say(f"Queries {one} and {other}: {pair.decision or 'to review'}.")
        return {"queries": ids, "decision": pair.decision or None}

    def _list(self, project: Project, limit: int) -> Result:
        pending = review.pending_pairs(project)
        agreement = review.agreement_in(project)
        pairs = PairSerializer(pending[:limit], many=True).data
        count = pending.count()
        rows = [
            (
                *(pair["match"], opening(pair["match_question"])),
                *(pair["query"], opening(pair["question"])),
                *(f"{pair['score']:.0%}", pair["difference"]),
            )
            for pair in pairs
        ]
        if rows:
            self.table(["Id", "Question", "Id", "Question", "Likely", "Differs in"], rows)
        self.say(
            f"Pairs to review: {count}. People agreed with the machine's guess on "
            f"{agreement.agreed} of {agreement.decided}, and undid {agreement.undone} of its "
            f"{agreement.merged} merges."
        )
        return {"to_review": count, "pairs": pairs, "agreement": asdict(agreement)}
