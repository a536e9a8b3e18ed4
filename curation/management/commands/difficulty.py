from typing import Any

from benchwright.command import Result
from benchwright.judging.bases import LABELS
from benchwright.text import money
from curation.difficulty.stage import DifficultyStage
from curation.inference.stage import InferenceCommand


class Command(InferenceCommand):
    stage = DifficultyStage()

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if options["dry_run"]:
            for key, label in (("full", "Asking every member"), ("thrifty", "With --thrifty")):
                price = result[key]
                cost = f", {money(price['cost'])}" if price["cost"] else ""
                self.say(f"{label}: about {price['calls']:,} calls{cost}.")
        else:
            for line in basis_lines(result):
                self.say(line)
        return result


def basis_lines(result: Result) -> list[str]:
    lines = [
        f"{LABELS[each['basis']]}: {each['queries']:,}. {each['note']}"
        for each in result.get("trust", [])
    ]
    if result.get("surplus"):
        lines.insert(0, f"Dropped as surplus, and not as easy: {result['surplus']:,}.")
    return lines
