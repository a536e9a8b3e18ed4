"""AlignBench's JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchwright.home import FIXTURES
from benchwright.items.content import NEWER_FIELDS
from benchwright.notices import Notice
from exports.formats.bundle import ID_MAP, Bundle, write_lines
from exports.formats.item import Item

CARRIES = NEWER_FIELDS

_IF_EMPTY = Notice("AlignBench's report needs all of its categories, and these are empty")


def write(bundle: Bundle, folder: Path) -> None:
    numbered = items_for_alignbench(bundle, folder, _IF_EMPTY)
    rows = (bundle.fields(item) | {"question_id": number} for number, item in numbered)
    write_lines(folder / f"{bundle.stem}.jsonl", rows)
    bundle.warn_of_judge_only("AlignBench")
    if "history" in bundle.columns:
        bundle.warn(
            Notice(
                "AlignBench's scripts do not read `history`, so a model gets the question "
                "alone; the inspect format has the conversation"
            )
        )
    if "criteria" in bundle.columns:
        bundle.warn(Notice("AlignBench's judge does not read `criteria`"))
    if bundle.has_kinds and "choice" in bundle.all_kinds:
        bundle.warn(
            Notice("AlignBench's scripts do not read `payload`, so a model is shown no options")
        )


def items_for_alignbench(bundle: Bundle, folder: Path, if_empty: str) -> Iterator[tuple[int, Item]]:
    """The items, with warnings of what AlignBench's judge and report cannot take.

    `if_empty` is the warning to give if one of AlignBench's categories has no item. A release
    with another taxonomy gets none of these warnings.
    """
    if not bundle.follows_alignbench:
        yield from bundle.with_integer_ids(folder)
        return
    taxonomy = json.loads((FIXTURES / "taxonomies/alignbench.json").read_bytes())["categories"]
    subcategories = {entry["name"] for category in taxonomy for entry in category["subcategories"]}
    categories = [category["name"] for category in taxonomy]
    empty_categories = dict.fromkeys(categories)
    for number, item in bundle.with_integer_ids(folder):
        empty_categories.pop(item.category, None)
        if item.subcategory not in subcategories:
            message = Notice("AlignBench's judge stops at a subcategory outside its 36, such as")
            bundle.warn(message, item.subcategory or Notice("none"))
        if item.category not in categories:
            message = Notice(
                "AlignBench's overall score leaves out a category outside its 8, such as"
            )
            bundle.warn(message, item.category or Notice("none"))
        yield number, item
    if empty_categories:
        bundle.warn(if_empty, *empty_categories)


def read(folder: Path, stem: str) -> Iterator[Item]:
    ids = json.loads((folder / ID_MAP).read_bytes()) if (folder / ID_MAP).exists() else {}
    with (folder / f"{stem}.jsonl").open("rb") as file:
        for row in map(json.loads, file):
            row["question_id"] = ids.get(str(row["question_id"]), row["question_id"])
            yield Item.from_dict(row)
