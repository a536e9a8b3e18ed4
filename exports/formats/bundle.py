"""What a format is given to write, and the parts that several formats share."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from benchwright.items.content import FIELDS, NEWER_FIELDS, REFERENCE_FIELDS
from benchwright.items.kinds import ITEM_KINDS, JUDGED, OPEN
from benchwright.notices import Notice, labelled, series, with_full_stop
from exports.formats.item import TEST, Item, QuestionId

ID_MAP = "question_ids.json"

_MAX_LISTED = 10
# JSON allows these raw, but readers that use `splitlines()` would break a row at them.
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


@dataclass(frozen=True)
class Judging:
    """What the project's judge is told about open questions."""

    # The judge's prompt template for each language.
    prompts: dict[str, str]
    # The same, for one criterion.
    criterion_prompts: dict[str, str]
    rubric: str
    # As a leaderboard names them, such as "judge.zh v1, judge.en v1, rubric v1".
    versions: str
    # The items that get the Chinese prompt, by their ids as text.
    chinese: set[str]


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
    # The fields that came after 0.1.0's, and that some item of the release uses.
    newer_fields: list[str]
    # The group of each category that has one.
    groups: Mapping[str, str]
    # Whether AlignBench's temperatures and its warnings about categories apply.
    follows_alignbench: bool
    # A function, since only one format needs this.
    judging: Callable[[], Judging]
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
    def has_metadata(self) -> bool:
        return "metadata" in self.record

    def metadata_of(self, item: Item) -> dict[str, Any]:
        return {"metadata": item.metadata} if self.has_metadata else {}

    @property
    def has_kinds(self) -> bool:
        """Whether any item is of another kind than the default one."""
        return set(self.record["kinds"]) != {OPEN}

    @cached_property
    def kinds(self) -> dict[str, list[str]]:
        """The kinds of item in each split that is written."""
        found = {(item.split, item.kind) for item in self.items()}
        return {
            split: [kind for kind in ITEM_KINDS if (split, kind) in found] for split in self.splits
        }

    @property
    def all_kinds(self) -> list[str]:
        return [kind for kind in ITEM_KINDS if any(kind in kinds for kinds in self.kinds.values())]

    @property
    def checked_kinds(self) -> list[str]:
        """Those of the written items that a machine checks."""
        if not self.has_kinds:
            return []
        return [kind for kind in self.all_kinds if kind not in JUDGED]

    @property
    def has_judged(self) -> bool:
        return any(kind in JUDGED for kind in self.all_kinds)

    @cached_property
    def columns(self) -> list[str]:
        """The fields of an item's content that are written."""
        left_out = set(NEWER_FIELDS) - set(self.newer_fields)
        if not self.references:
            left_out |= set(REFERENCE_FIELDS)
        if not self.has_kinds:
            left_out |= {"kind", "payload"}
        return [name for name in FIELDS if name not in left_out]

    def items(self, split: str = "") -> Iterator[Item]:
        return (item for _number, item in self.numbered() if split in ("", item.split))

    def with_integer_ids(self, folder: Path) -> Iterator[tuple[int, Item]]:
        """Each item with its number. If an id is no integer, `ID_MAP` maps the numbers back."""
        ids = {}
        for number, item in self.numbered():
            if number != item.question_id:
                ids[number] = item.question_id
            yield number, item
        if ids:
            self.warn(
                Notice("This format needs integer ids; %(file)s has the release's own", file=ID_MAP)
            )
            write_json(folder / ID_MAP, ids)

    def fields(self, item: Item) -> dict[str, Any]:
        """Its id, its `columns`, any metadata, and its split unless all are of the test split."""
        stored = item.values() | item.as_dict()
        row = {name: stored[name] for name in ("question_id", *self.columns)}
        return row | self.metadata_of(item) | self.split_of(item)

    def for_scorer(self, item: Item) -> dict[str, Any]:
        """What a shipped scorer needs of an item, besides its id and its reference."""
        return {
            "kind": item.kind,
            "category": item.category,
            "subcategory": item.subcategory,
            "group": self.groups.get(item.category, ""),
            "question": item.question,
            "payload": item.payload,
            **item.newer_values(),
            **self.metadata_of(item),
        }

    def set_usage(self, *lines: str) -> None:
        """Say how to use the files. The card shows the lines as one indented block."""
        self.usage = "\n    ".join(lines)

    def warn_of_judge_only(self, consumer: str) -> None:
        """For a consumer that has its own judge score every row of one file."""
        if not self.references:
            self.warn(Notice("Without references, the items can be answered but not judged"))
        elif self.checked_kinds:
            self.warn(
                Notice(
                    "%(consumer)s checks no key, accepted answer or test, so its scores are not "
                    "valid for these kinds of item, which the formats inspect and lm-eval do score",
                    consumer=consumer,
                ),
                *self.checked_kinds,
            )
        if len(self.splits) > 1:
            message = Notice(
                "%(consumer)s scores these splits as one, where a leaderboard scores each",
                consumer=consumer,
            )
            self.warn(message, *self.splits)

    def warn_of_payload(self) -> None:
        """For a format that holds the items as data."""
        if self.checked_kinds:
            self.warn(
                Notice(
                    "This format has no prompts and no scorer: options, accepted answers and tests "
                    "are JSON in `payload`. The formats inspect and lm-eval ask and score them"
                )
            )

    def split_of(self, item: Item) -> dict[str, str]:
        return {} if self.splits == [TEST] else {"split": item.split}

    def warn_of_history(self, consumer: str) -> None:
        """For a format that has `Item.prompt` in the place of messages."""
        if "history" in self.newer_fields:
            message = Notice(
                "%(consumer)s takes no earlier messages, so they are written into the question, "
                "and models may answer differently. The format inspect sends them as messages. "
                "The items are",
                consumer=consumer,
            )
            ids = [item.question_id for item in self.items() if item.history]
            if ids:
                self.warn(message, *ids)

    def warn_of_evidence(self) -> None:
        """For a format that has no place for it."""
        if self.references and self.record["with_evidence"]:
            self.warn(Notice("This format leaves the evidence out"))

    def warn(self, message: str, *subjects: QuestionId) -> None:
        self._warnings[message].update(subjects)

    @property
    def warnings(self) -> list[str]:
        return [
            with_full_stop(labelled(message, listed(subjects)) if subjects else message)
            for message, subjects in self._warnings.items()
        ]


def listed(subjects: Iterable[QuestionId], most: int = _MAX_LISTED) -> str:
    """Such as "1, 2, 3 and 40 more"."""
    names = list(map(str, subjects))
    text = series(names[:most])
    if len(names) > most:
        return Notice("%(names)s and %(count)s more", names=text, count=f"{len(names) - most:,}")
    return text


def json_line(row: object) -> str:
    line = json.dumps(row, ensure_ascii=False)
    return _LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def write_lines(path: Path, rows: Iterable[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{json_line(row)}\n" for row in rows)


def write_json(path: Path, value: object) -> None:
    path.write_bytes((json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode())


def write_text(path: Path, text: str) -> None:
    """With the same bytes on every system."""
    path.write_bytes(text.encode())
