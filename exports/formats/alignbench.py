"""AlignBench's JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from exports.formats.item import Item

_FIELDS = ("question_id", "category", "subcategory", "question", "reference", "evidences")
# JSON allows these raw, but readers that use `splitlines()` would break a row at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write(items: Iterable[Item], folder: Path, stem: str) -> None:
    with (folder / f"{stem}.jsonl").open("w", encoding="utf-8", newline="\n") as file:
        for item in items:
            row = json.dumps({name: getattr(item, name) for name in _FIELDS}, ensure_ascii=False)
            file.write(row.translate(_LINE_BREAKS) + "\n")


def read(folder: Path, stem: str) -> Iterator[Item]:
    with (folder / f"{stem}.jsonl").open("rb") as file:
        for line in file:
            yield Item(kind="open", payload={}, **json.loads(line))
