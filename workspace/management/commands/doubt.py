from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.text import opening
from curation.doubt.doubts import clear_doubt
from curation.queries.actions import find_query
from workspace.doubts.api import listed_doubts


class Command(ProductCommand):
    help = "List the most doubtful references, or clear one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        show, clear = verbs = self.add_verbs(
            parser,
            list="show them, the most doubtful first",
            clear="overrule the panel and the checks on one reference",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        show.add_argument("--release", default="", metavar="VERSION", help="only its items")
        show.add_argument("--limit", type=positive, default=50, metavar="N", help="default: 50")
        clear.add_argument("id", type=positive, metavar="QUERY")
        clear.add_argument("reason", metavar="REASON", help="why it is right")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "clear":
            clear_doubt(self.actor, find_query(project, options["id"]), options["reason"])
            self.say("It is out of the queue until its text changes.")
            return {"query": options["id"]}
        found = listed_doubts(project, options["release"], options["limit"]).data
        rows = [
            (
                each["query"],
                each["question_id"] or "",
                f"{each['doubt']:.2f}",
                *(opening(each[name], 40) for name in ("question", "reference", "preferred")),
                " ".join(reason.rstrip(".") + "." for reason in each["reasons"]),
            )
            for each in found["doubts"]
        ]
        if rows:
            headings = ["Query", "Item", "Doubt", "Question", "Reference", "Models prefer", "Why"]
            self.table(headings, rows)
            self.say(f"Shown: {len(rows):,} of {found['count']:,}.")
        else:
            self.say("Nothing speaks against any reference. `difficulty` and `audit` look.")
        return found
