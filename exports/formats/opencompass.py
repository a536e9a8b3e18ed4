"""The JSON array that OpenCompass's AlignBench data set reads."""

from pathlib import Path

from benchwright.notices import Notice
from exports.formats.alignbench import items_for_alignbench
from exports.formats.bundle import Bundle, json_line

CARRIES = ("history",)

_IF_EMPTY = Notice(
    "OpenCompass's overall score counts these empty categories as 0, and so is too low"
)
_USAGE = """\
1. Copy OpenCompass's examples/eval_subjective.py, and set its `models` and `judge_models`.
2. Put this in place of its `datasets`, with this folder's absolute path:

   datasets = [alignbench_datasets[0]]
   datasets[0]["abbr"] = {stem!r}
   datasets[0]["name"] = {stem!r}
   datasets[0]["path"] = "/PATH/TO/THIS/FOLDER"
   datasets[0]["alignment_bench_config_path"] = "data/subjective/alignment_bench/config"
   datasets[0]["alignment_bench_config_name"] = "multi-dimension"

   Without the last two, AlignmentBenchDataset makes no prompt for the judge. They name
   OpenCompass's own list of dimensions, which it downloads with its alignment_bench data.
3. Run: opencompass YOUR_COPY.py

OpenCompass judges with AlignBench's Chinese prompt, so its scores differ from Benchwright's."""


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_evidence()
    bundle.warn_of_history("OpenCompass")
    bundle.warn_of_judge_only("OpenCompass")
    if not bundle.follows_alignbench:
        bundle.warn(
            Notice("OpenCompass judges only by AlignBench's taxonomy, and this release has another")
        )
    with (folder / f"{bundle.stem}.json").open("w", encoding="utf-8", newline="\n") as file:
        opening = "["
        for number, item in items_for_alignbench(bundle, folder, _IF_EMPTY):
            others = {"subcategory": item.subcategory, "reference": item.reference}
            row = {
                "question": item.prompt,
                "capability": item.category,
                "others": {
                    **others,
                    "question_id": number,
                    **bundle.metadata_of(item),
                    **bundle.split_of(item),
                },
            }
            file.write(f"{opening}\n{json_line(row)}")
            opening = ","
        file.write("\n]\n")
    bundle.set_usage(*_USAGE.format(stem=bundle.stem).split("\n"))
