from collections.abc import Mapping
from typing import Any

from benchwright.command import Result
from benchwright.stages.command import StageCommand
from benchwright.text import money


class AskingCommand(StageCommand):
    """The command of an `AskingStage`. It also prints what was spent, or would be."""

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if options["dry_run"]:
            for warning in result["warnings"]:
                self.warn(warning)
            self.say(f"Dry run. Queries: {result['queries']}. Tokens and cost are estimates.")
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
