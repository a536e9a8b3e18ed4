"""A data card: the facts that a release stores for it, and how they read as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict, cast

import yaml

from exports.formats.bundle import Bundle
from exports.formats.item import SPLITS, QuestionId

NAME = "README.md"


_MARKDOWN_SIGN = re.compile(r"([\\`*_\[\]<>|$&~#])")
_QUESTIONS = {
    "real": "From real users' queries",
    "written": "Written for this benchmark",
    "adopted": "Adopted from a published benchmark",
}
_REFERENCES = {
    "people": "Written by people",
    "people_from_model": "Drafted by a model, and edited by people",
    "model": "Drafted by a model, and unchanged",
    "file": "Came with a source file",
    "none": "None",
    "verified": "Of all these, verified by a person who wrote none of the text",
}
_CHANGES = {
    "added": "Added",
    "removed": "Removed",
    "wording": "Wording",
    "formatting": "Formatting only",
    "evidence": "Evidence",
    "category": "Category",
    "split": "Split",
    "errata": "Errata mended",
    "rescore": "To be scored again",
}


class SourceCount(TypedDict):
    name: str
    items: int


class FunnelCounts(TypedDict):
    read: int
    known: int
    rejected: int
    added: int
    kept: int
    verified: int
    dropped: dict[str, int]


class PanelFacts(TypedDict):
    panel: list[str]
    judge: str
    items: int
    difficulty: float


class ChecklistFacts(TypedDict):
    name: str
    count: int
    # Of the waiver. Empty if there is none.
    reason: str


class ChangedItems(TypedDict):
    count: int
    # A card keeps only the first few.
    ids: list[QuestionId]


class Changes(TypedDict):
    since: str
    kinds: dict[str, ChangedItems]


class ItemStatistics(TypedDict):
    categories: dict[str, int]
    splits: dict[str, int]
    kinds: dict[str, int]
    with_evidence: int
    # Of the questions, and of the references.
    median_characters: list[int]


# Stored in `Release.record`. A new key must be `NotRequired`, or a migration must add it.
class CardRecord(ItemStatistics):
    description: str
    licence: str
    creator: str
    url: str
    name: str
    canary: str
    version: str
    date: str
    sha256: str
    items: int
    adopted: bool
    # Of dev and private, and the seed that drew them.
    shares: dict[str, float]
    sources: list[SourceCount]
    funnel: FunnelCounts
    languages: dict[str, int]
    # How many came from where, by the keys of `_QUESTIONS` and `_REFERENCES`.
    questions: dict[str, int]
    references: dict[str, int]
    panels: list[PanelFacts]
    approvals: int
    checklist: list[ChecklistFacts]
    people: list[str]
    changes: Changes | None


def card_of(record: CardRecord) -> str:
    return f"# {escaped(record['name'])} {escaped(record['version'])}\n\n{body_of(record)}"


def body_of(record: CardRecord) -> str:
    parts = (_opening, _origins, _funnel, _statistics, _approval, _history, _canary)
    return "\n\n".join(block for part in parts for block in part(record)) + "\n"


def card_for(bundle: Bundle) -> str:
    """The card of one export: the release's, and a section about the exported files."""
    having = "with" if bundle.references else "without"
    blocks = ["## These files", f"Splits: {', '.join(bundle.splits)}, {having} references."]
    if bundle.usage:
        blocks.append(f"    {bundle.usage}")
    if bundle.warnings:
        blocks.append("\n".join(f"- {escaped(warning)}" for warning in bundle.warnings))
    blocks.append("`benchwright verify FOLDER` checks them against `manifest.json`.")
    front = yaml.safe_dump(bundle.front_matter, allow_unicode=True, sort_keys=False)
    opening = f"---\n{front}---\n\n" if bundle.front_matter else ""
    card = card_of(cast(CardRecord, bundle.record))
    return f"{opening}{card}\n" + "\n\n".join(blocks) + "\n"


def release_notes(old: str, new: str, ids: Mapping[str, list[Any]], header: list[str]) -> str:
    kinds = {kind: ChangedItems(count=len(changed), ids=changed) for kind, changed in ids.items()}
    blocks = [f"# Changes from {escaped(old)} to {escaped(new)}", _changes(kinds)]
    return "\n\n".join(blocks + [f"The {name} has changed." for name in header]) + "\n"


def _opening(record: CardRecord) -> Iterator[str]:
    if record["description"]:
        yield record["description"]
    facts = {
        "Items": record["items"],
        "Released": record["date"],
        "Licence": record["licence"] or "Not stated",
        "Made by": record["creator"],
        "Home": record["url"],
        "SHA-256": record["sha256"],
    }
    yield "\n".join(f"- **{name}:** {_cell(value)}" for name, value in facts.items() if value)


def _origins(record: CardRecord) -> Iterator[str]:
    yield "## Sources"
    if sources := record["sources"]:
        yield markdown_table(["File", "Items"], ((each["name"], each["items"]) for each in sources))
    for title, labels, counts in (
        ("Questions", _QUESTIONS, record["questions"]),
        ("References", _REFERENCES, record["references"]),
    ):
        yield markdown_table(
            [title, "Items"], ((label, counts[key]) for key, label in labels.items())
        )
    if people := record["people"]:
        yield f"Written, verified and approved by {escaped(', '.join(people))}."


def _funnel(record: CardRecord) -> Iterator[str]:
    funnel = record["funnel"]
    yield "## Selection"
    rows = [("Read", funnel["read"]), ("Known already", funnel["known"])]
    rows += [("Rejected", funnel["rejected"]), ("Added", funnel["added"])]
    # PostgreSQL keeps no order of keys.
    rows += [
        (f"Dropped: {why.replace('_', ' ')}", n) for why, n in sorted(funnel["dropped"].items())
    ]
    rows += [("Kept", funnel["kept"]), ("Verified", funnel["verified"])]
    yield markdown_table(
        ["The project's funnel", "Rows"], [*rows, ("In this release", record["items"])]
    )
    if panels := record["panels"]:
        yield markdown_table(
            ["Panel", "Judge", "Items", "Mean difficulty, 0 to 1"],
            ((", ".join(p["panel"]), p["judge"], p["items"], p["difficulty"]) for p in panels),
        )
    else:
        yield "No panel of models measured the difficulty of these items here."


def _statistics(record: CardRecord) -> Iterator[str]:
    yield "## Statistics"
    tables = {
        "Category": record["categories"],
        "Language": record["languages"],
        "Kind": record["kinds"],
    }
    for title, by_name in tables.items():
        counts = sorted(by_name.items(), key=lambda pair: (-pair[1], pair[0]))
        yield markdown_table([title, "Items"], ((name or "None", count) for name, count in counts))
    yield markdown_table(
        ["Split", "Items"], ((s, record["splits"][s]) for s in SPLITS if record["splits"][s])
    )
    question, reference = record["median_characters"]
    yield (
        f"The median question has {question:,} characters, and the median reference {reference:,}. "
        f"Items with evidence: {record['with_evidence']:,}."
    )


def _approval(record: CardRecord) -> Iterator[str]:
    yield "## Approval"
    if record["adopted"]:
        yield "It was adopted as it was published, with no review here."
    else:
        yield f"Curators who approved it: {record['approvals']}."
    if entries := record["checklist"]:
        yield markdown_table(
            ["Open on the checklist", "Count", "Waived because"],
            ((each["name"], each["count"], each["reason"] or "Not waived") for each in entries),
        )


def _history(record: CardRecord) -> Iterator[str]:
    if changes := record["changes"]:
        yield f"## Changes since {escaped(changes['since'])}"
        yield _changes(changes["kinds"])


def _changes(kinds: Mapping[str, ChangedItems]) -> str:
    rows = []
    for kind, label in _CHANGES.items():
        changed = kinds.get(kind)
        if not changed or not changed["count"]:
            continue
        ids = ", ".join(map(str, changed["ids"]))
        if changed["count"] > len(changed["ids"]):
            ids += ", …"
        rows.append((label, changed["count"], ids))
    return markdown_table(["Change", "Items", "Ids"], rows) if rows else "No item has changed."


def _canary(record: CardRecord) -> Iterator[str]:
    yield "## Canary"
    yield f"Keep this benchmark out of training data. Canary GUID: `{record['canary']}`"


def markdown_table(headings: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *(list(map(_cell, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else escaped(str(value))


def escaped(text: str) -> str:
    """On one line, and with no effect on the markup."""
    return _MARKDOWN_SIGN.sub(r"\\\1", " ".join(text.split()))
