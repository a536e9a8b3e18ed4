from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.text import opening
from curation.inference.api import FailureSerializer
from curation.inference.spending import bill, spent_on
from curation.inference.stage import SPENDING_COLUMNS, spending_row
from curation.models import Purpose
from curation.models.answers import STATUSES


class Command(ProductCommand):
    help = "Show what the models' replies cost, and list those that are not complete."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--model", metavar="M")
        parser.add_argument("--purpose", choices=Purpose.values)
        parser.add_argument("--status", choices=[name for name in STATUSES if name != "ok"])
        parser.add_argument("--limit", type=positive, default=50, metavar="N")

    def run(self, **options: Any) -> Result:
        chosen = {name: options[name] for name in ("model", "purpose") if options[name]}
        replies = self.project(options).answers.filter(**chosen)
        if options["model"] and not replies.exists():
            self.warn(f"This project has no such reply from “{options['model']}”.")
        failures = replies.incomplete()
        spent = bill(spent_on(replies))
        if options["status"]:
            failures = failures.filter(status=options["status"])
        listed = list(failures[: options["limit"]])
        count = failures.count()
        if spent["spending"]:
            self.table(SPENDING_COLUMNS, map(spending_row, spent["spending"]))
        if listed:
            self.table(
                ["Query", "Model", "Purpose", "Status", "Reason"],
                [
                    (
                        reply.query_id,
                        reply.model,
                        reply.purpose,
                        reply.status,
                        opening(reply.reason, 200),
                    )
                    for reply in listed
                ],
            )
        hint = " Their stage's --retry asks again." if count else ""
        self.say(f"Not complete: {count}.{hint}")
        return {**spent, "incomplete": count, "failures": FailureSerializer(listed, many=True).data}
