"""The JSON array that OpenCompass's AlignBench data set reads."""

from pathlib import Path

from exports.formats.alignbench import judgeable
from exports.formats.bundle import Bundle, json_line


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_evidence()
    bundle.warn_of_kinds()
    with (folder / f"{bundle.stem}.json").open("w", encoding="utf-8", newline="\n") as file:
        opening = "["
        for number, item in judgeable(bundle, folder):
            others = {"subcategory": item.subcategory, "reference": item.reference}
            row = {
                "question": item.prompt,
                "capability": item.category,
                "others": {**others, "question_id": number, **bundle.split_of(item)},
            }
            file.write(f"{opening}\n{json_line(row)}")
            opening = ","
        file.write("\n]\n")
    bundle.usage = f"Give AlignmentBenchDataset this folder as path, and {bundle.stem} as name."
