"""What a format is given to write, and the parts that several formats share."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchwright.judging.kinds import OPEN
from exports.formats.item import TEST, Item, QuestionId

ID_MAP = "question_ids.json"

_NAMED = 10
# JSON allows these raw, but readers that use `splitlines()` would break a row at them.
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


@dataclass
class Bundle:
    stem: str
    # The facts of the data card.
    record: Mapping[str, Any]
    # Each call reads the items again, each with its number.
    numbered: Callable[[], Iterator[tuple[int, Item]]]
    # The splits that are written.
    splits: list[str]
    references: bool
    # What a format adds to the card: its front matter, and how to load the files.
    front_matter: dict[str, Any] = field(default_factory=dict)
    usage: str = ""
    _warnings: defaultdict[str, Counter[QuestionId]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    @property
    def name(self) -> str:
        """For a consumer that wants an identifier."""
        return re.sub(r"[^a-z0-9]+", "_", self.stem.lower()).strip("_")

    @property
    def canary(self) -> str:
        return str(self.record["canary"])

    @property
    def has_kinds(self) -> bool:
        """Whether it has items that a machine checks."""
        return set(self.record["kinds"]) != {OPEN}

    def items(self, split: str = "") -> Iterator[Item]:
        return (item for _number, item in self.numbered() if split in ("", item.split))

    def with_integer_ids(self, folder: Path) -> Iterator[tuple[int, Item]]:
        """If an id is no integer, a file beside the export says what its number stands for."""
        ids = {}
        for number, item in self.numbered():
            if number != item.question_id:
                ids[number] = item.question_id
            yield number, item
        if ids:
            self.warn(f"This format needs integer ids; {ID_MAP} has the release's own")
            write_json(folder / ID_MAP, ids)

    def fields(self, item: Item) -> dict[str, Any]:
        """AlignBench's, and the split if there is more than the one."""
        row: dict[str, Any] = {"question_id": item.question_id, "category": item.category}
        row.update(subcategory=item.subcategory, question=item.question)
        if self.references:
            row.update(reference=item.reference, evidences=item.evidences)
        return row | self.kind_of(item) | self.split_of(item)

    def kind_of(self, item: Item) -> dict[str, Any]:
        return {"kind": item.kind, "payload": item.payload} if self.has_kinds else {}

    def warn_of_kinds(self) -> None:
        """For a format whose consumer has its own way to score."""
        if self.has_kinds:
            self.warn(
                "The options are part of each prompt; accepted answers and tests are not used"
            )

    def split_of(self, item: Item) -> dict[str, str]:
        return {} if self.splits == [TEST] else {"split": item.split}

    def warn_of_evidence(self) -> None:
        """For a format that has no place for it."""
        if self.references and self.record["with_evidence"]:
            self.warn("This format leaves the evidence out")

    def warn(self, message: str, *subjects: QuestionId) -> None:
        self._warnings[message].update(subjects)

    @property
    def warnings(self) -> list[str]:
        return [
            f"{message}: {listed(subjects)}." if subjects else f"{message}."
            for message, subjects in self._warnings.items()
        ]


def listed(subjects: Iterable[QuestionId], most: int = _NAMED) -> str:
    names = list(map(str, subjects))
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def json_line(row: object) -> str:
    line = json.dumps(row, ensure_ascii=False)
    return _LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def write_lines(path: Path, rows: Iterable[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{json_line(row)}\n" for row in rows)


def write_json(path: Path, value: object) -> None:
    path.write_bytes((json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode())
