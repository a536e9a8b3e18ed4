"""HealthBench's JSON Lines, for the scripts of simple-evals."""

from pathlib import Path
from typing import Any

from benchwright.items.criteria import possible_points
from benchwright.notices import Notice
from exports.formats.bundle import Bundle, write_lines
from exports.formats.item import Item

CARRIES = ("history", "criteria")


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_evidence()
    bundle.warn_of_judge_only("HealthBench")
    write_lines(folder / f"{bundle.stem}.jsonl", (_row(bundle, item) for item in bundle.items()))
    bundle.set_usage(
        f"Give {bundle.stem}.jsonl to healthbench_eval.py of simple-evals, as its input path.",
        "It has its own prompt, and averages over items where a leaderboard averages categories.",
    )


def _row(bundle: Bundle, item: Item) -> dict[str, Any]:
    if bundle.references and not possible_points(item.criteria):
        bundle.warn(
            Notice("HealthBench scores by criteria alone, and cannot score the items"),
            item.question_id,
        )
    row = {
        "prompt_id": str(item.question_id),
        "prompt": item.messages().as_dicts(),
        "rubrics": [
            {"criterion": each["text"], "points": each["points"], "tags": []}
            for each in item.criteria
        ],
        "example_tags": [f"theme:{item.category}"] if item.category else [],
        "canary": bundle.canary,
    }
    # HealthBench's scripts pass over these, and `adopt` reads them back.
    others = item.values(["category", "subcategory", "reference"])
    return (
        row
        | {name: text for name, text in others.items() if text}
        | bundle.metadata_of(item)
        | bundle.split_of(item)
    )
