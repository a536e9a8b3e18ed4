"""A benchmark's folder for FastChat's llm_judge."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchwright.notices import Notice
from exports.formats.bundle import Bundle, write_lines

CARRIES = ("history",)

_WITH_REFERENCES = {"math", "reasoning", "coding", "arena-hard-200"}


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_evidence()
    bundle.warn_of_history("MT-Bench")
    bundle.warn_of_judge_only("MT-Bench")
    questions = (
        {"question_id": number, "category": item.category, "turns": [item.prompt]}
        | bundle.metadata_of(item)
        | bundle.split_of(item)
        for number, item in bundle.with_integer_ids(folder)
    )
    write_lines(folder / "question.jsonl", questions)
    if bundle.references:
        write_lines(folder / "reference_answer/gpt-4.jsonl", _references(bundle))
    bundle.set_usage(
        f"Copy this folder to FastChat's llm_judge/data/{bundle.name}, and give its scripts",
        f"--bench-name {bundle.name}. The file in reference_answer must have the judge's name.",
        "FastChat has its own prompts and means, so its scores differ from Benchwright's.",
    )


def _references(bundle: Bundle) -> Iterator[dict[str, Any]]:
    for number, item in bundle.numbered():
        if item.reference and item.category not in _WITH_REFERENCES:
            message = Notice(
                "MT-Bench's judge reads references only in math, reasoning and coding, not in"
            )
            bundle.warn(message, item.category or Notice("none"))
        yield {"question_id": number, "choices": [{"index": 0, "turns": [item.reference]}]}
