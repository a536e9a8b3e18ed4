from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from benchwright.command import Result, positive
from benchwright.jobs.terminal import JobCommand
from benchwright.models import Job
from benchwright.text import money


def add_asking_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--sample", type=positive, metavar="N", help="try N queries only")
    parser.add_argument(
        "--budget", type=float, metavar="AMOUNT", help="stop before spending more than this"
    )
    parser.add_argument(
        "--retry", action="store_true", help="pay again for all replies that were of no use"
    )


class AskingCommand(JobCommand):
    """A stage that calls models. Subclasses add their own arguments after these."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--dry-run", action="store_true", help="estimate calls, tokens and cost; call nothing"
        )
        add_asking_arguments(parser)

    def run_stage(
        self,
        options: Mapping[str, Any],
        start: Callable[..., Job],
        estimate: Callable[..., Result],
        names: tuple[str, ...],
    ) -> Result:
        project, how = self.project(options), {name: options[name] for name in names}
        if options["dry_run"]:
            result = estimate(self.actor, project, **how)
            for warning in result["warnings"]:
                self.warn(warning)
            self.say(f"Dry run. Queries: {result['queries']}. Tokens and cost are estimates.")
        else:
            result = self.run_job(partial(start, self.actor, project, **how))
        if result["spending"]:
            self.table(SPENDING, map(spending_row, result["spending"]))
        if len(result["spending"]) > 1 and result["cost"]:
            self.say(f"Cost in all: {money(result['cost'])}.")
        return result


SPENDING = ["Model", "Purpose", "Calls", "Tokens in", "Tokens out", "Cost"]


def spending_row(spend: Mapping[str, Any]) -> list[str]:
    counts = (f"{spend[name]:,}" for name in ("calls", "input_tokens", "output_tokens"))
    cost = "no price" if spend["cost"] is None else money(spend["cost"])
    return [spend["model"], spend["purpose"], *counts, cost]
