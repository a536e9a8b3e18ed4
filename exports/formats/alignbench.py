"""AlignBench's JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchwright.home import FIXTURES
from benchwright.items.content import NEWER_FIELDS
from exports.formats.bundle import ID_MAP, Bundle, write_lines
from exports.formats.item import Item

CARRIES = NEWER_FIELDS

_IF_EMPTY = "AlignBench's report needs all of its categories, and these are empty"


def write(bundle: Bundle, folder: Path) -> None:
    numbered = judgeable(bundle, folder, _IF_EMPTY)
    rows = (bundle.fields(item) | {"question_id": number} for number, item in numbered)
    write_lines(folder / f"{bundle.stem}.jsonl", rows)
    bundle.warn_of_judge_alone("AlignBench")
    if bundle.has_kinds and "choice" in bundle.all_kinds:
        bundle.warn("AlignBench's scripts do not read `payload`, so a model is shown no options")


def judgeable(bundle: Bundle, folder: Path, if_empty: str) -> Iterator[tuple[int, Item]]:
    """The items, with warnings of what AlignBench's judge and report cannot take.

    `if_empty` is the warning of a category that has no item.
    """
    taxonomy = json.loads((FIXTURES / "taxonomies/alignbench.json").read_bytes())["categories"]
    known = {entry["name"] for category in taxonomy for entry in category["subcategories"]}
    categories = [category["name"] for category in taxonomy]
    lacking = dict.fromkeys(categories)
    for number, item in bundle.with_integer_ids(folder):
        lacking.pop(item.category, None)
        if item.subcategory not in known:
            message = "AlignBench's judge stops at a subcategory outside its 36, such as"
            bundle.warn(message, item.subcategory or "none")
        if item.category not in categories:
            message = "AlignBench's overall score leaves out a category outside its 8, such as"
            bundle.warn(message, item.category or "none")
        yield number, item
    if lacking:
        bundle.warn(if_empty, *lacking)


def read(folder: Path, stem: str) -> Iterator[Item]:
    ids = json.loads((folder / ID_MAP).read_bytes()) if (folder / ID_MAP).exists() else {}
    with (folder / f"{stem}.jsonl").open("rb") as file:
        for row in map(json.loads, file):
            row["question_id"] = ids.get(str(row["question_id"]), row["question_id"])
            yield Item.from_dict(row)
