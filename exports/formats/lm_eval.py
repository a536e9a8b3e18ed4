"""A task for lm-evaluation-harness."""

from pathlib import Path
from typing import Any

import yaml

from exports.formats.bundle import Bundle, write_lines
from exports.formats.item import DEV, Item


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_evidence()
    bundle.warn_of_kinds()
    files = {split: f"{split}.jsonl" for split in bundle.splits}
    for split, name in files.items():
        write_lines(folder / name, (_document(bundle, item) for item in bundle.items(split)))
    metrics = ["exact_match", "chrf"] if bundle.references else ["bypass"]
    task = {
        "task": bundle.name,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": files},
        "test_split": bundle.splits[0],
        **({"fewshot_split": DEV} if DEV in files else {}),
        "output_type": "generate_until",
        # Names of columns, so that no item is ever read as a template.
        "doc_to_text": "question",
        "doc_to_target": "reference",
        # By default it stops at the first blank line, or after 256 tokens.
        "generation_kwargs": {"until": [], "max_gen_toks": 2048, "do_sample": False},
        "metric_list": [{"metric": name} for name in metrics],
        "metadata": {"version": bundle.record["version"]},
    }
    (folder / f"{bundle.name}.yaml").write_bytes(yaml.safe_dump(task, sort_keys=False).encode())
    bundle.usage = f"In this folder: lm_eval --include_path . --tasks {bundle.name} --model MODEL"
    if bundle.references:
        bundle.warn("The harness has no judge, and its metrics compare only the answers' wording")


def _document(bundle: Bundle, item: Item) -> dict[str, Any]:
    # All text: the harness takes a column's type from its first rows.
    names = ("question_id", "category", "subcategory", "question", "reference")
    fields = {name: str(getattr(item, name)) for name in names}
    return fields | {"question": item.prompt, "canary": bundle.canary}
