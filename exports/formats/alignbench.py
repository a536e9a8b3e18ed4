"""AlignBench's JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchwright.home import FIXTURES
from benchwright.judging.kinds import OPEN
from exports.formats.bundle import ID_MAP, Bundle, write_lines
from exports.formats.item import Item


def write(bundle: Bundle, folder: Path) -> None:
    rows = (bundle.fields(item) | {"question_id": n} for n, item in judgeable(bundle, folder))
    write_lines(folder / f"{bundle.stem}.jsonl", rows)
    if bundle.has_kinds:
        bundle.warn("AlignBench's scripts do not read `payload`, with its options and tests")


def judgeable(bundle: Bundle, folder: Path) -> Iterator[tuple[int, Item]]:
    """The items, with warnings of what AlignBench's scripts would crash on."""
    taxonomy = json.loads((FIXTURES / "taxonomies/alignbench.json").read_bytes())["categories"]
    known = {entry["name"] for category in taxonomy for entry in category["subcategories"]}
    lacking = dict.fromkeys(category["name"] for category in taxonomy)
    for number, item in bundle.with_integer_ids(folder):
        lacking.pop(item.category, None)
        if item.subcategory not in known:
            message = "AlignBench's judge stops at a subcategory outside its 36, such as"
            bundle.warn(message, item.subcategory or "none")
        yield number, item
    if lacking:
        bundle.warn(
            "AlignBench's report needs all of its categories, and these are empty", *lacking
        )
    if not bundle.references:
        bundle.warn("Without references, the items can be answered but not judged")


def read(folder: Path, stem: str) -> Iterator[Item]:
    ids = json.loads((folder / ID_MAP).read_bytes()) if (folder / ID_MAP).exists() else {}
    with (folder / f"{stem}.jsonl").open("rb") as file:
        for row in map(json.loads, file):
            row["question_id"] = ids.get(str(row["question_id"]), row["question_id"])
            yield Item(**{"kind": OPEN, "payload": {}} | row)
