"""Samples for Inspect AI, and a task that loads them."""

from pathlib import Path
from typing import Any

from exports.formats.bundle import Bundle, write_lines
from exports.formats.item import Item

_TASK = """from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import generate


@task
def benchmark(split="{split}"):
    return Task(
        name="{name}",
        dataset=json_dataset(str(Path(__file__).with_name(f"{{split}}.jsonl"))),
        solver=generate(),
        scorer={scorer},
    )
"""


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_kinds()
    for split in bundle.splits:
        write_lines(folder / f"{split}.jsonl", (_sample(bundle, i) for i in bundle.items(split)))
    scorer = "model_graded_qa()" if bundle.references else None
    task = _TASK.format(name=bundle.name, split=bundle.splits[0], scorer=scorer)
    (folder / "task.py").write_bytes(task.encode())
    bundle.usage = "inspect eval task.py --model MODEL --model-role grader=JUDGE"


def _sample(bundle: Bundle, item: Item) -> dict[str, Any]:
    metadata = {"category": item.category, "subcategory": item.subcategory, "canary": bundle.canary}
    sample: dict[str, Any] = {"id": item.question_id, "input": item.prompt}
    sample["metadata"] = metadata | bundle.kind_of(item)
    if bundle.references:
        sample["target"], sample["metadata"]["evidences"] = item.reference, item.evidences or []
    return sample
