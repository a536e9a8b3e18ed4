"""A data card as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import yaml

from exports.formats.bundle import Bundle
from exports.formats.item import SPLITS

NAME = "README.md"

Record = Mapping[str, Any]

_SIGN = re.compile(r"([\\`*_\[\]<>|$&~#])")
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


def card_of(record: Record) -> str:
    return f"# {escaped(record['name'])} {escaped(record['version'])}\n\n{body_of(record)}"


def body_of(record: Record) -> str:
    parts = (_opening, _origins, _funnel, _statistics, _approval, _history, _canary)
    return "\n\n".join(block for part in parts for block in part(record)) + "\n"


def card_for(bundle: Bundle) -> str:
    """With what is particular to one export."""
    having = "with" if bundle.references else "without"
    blocks = ["## These files", f"Splits: {', '.join(bundle.splits)}, {having} references."]
    blocks += [f"    {bundle.usage}"] if bundle.usage else []
    blocks += (
        ["\n".join(f"- {escaped(each)}" for each in bundle.warnings)] if bundle.warnings else []
    )
    blocks += ["`benchwright verify FOLDER` checks them against `manifest.json`."]
    front = yaml.safe_dump(bundle.front_matter, allow_unicode=True, sort_keys=False)
    opening = f"---\n{front}---\n\n" if bundle.front_matter else ""
    return f"{opening}{card_of(bundle.record)}\n" + "\n\n".join(blocks) + "\n"


def release_notes(old: str, new: str, ids: Mapping[str, list[Any]], header: list[str]) -> str:
    kinds = {kind: {"count": len(own), "ids": own} for kind, own in ids.items()}
    blocks = [f"# Changes from {escaped(old)} to {escaped(new)}", _changes(kinds)]
    return "\n\n".join(blocks + [f"The {name} has changed." for name in header]) + "\n"


def _opening(record: Record) -> Iterator[str]:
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


def _origins(record: Record) -> Iterator[str]:
    yield "## Sources"
    if sources := record["sources"]:
        yield markdown_table(["File", "Items"], ((each["name"], each["items"]) for each in sources))
    for title, labels in (("Questions", _QUESTIONS), ("References", _REFERENCES)):
        counts = record[title.lower()]
        yield markdown_table(
            [title, "Items"], ((label, counts[key]) for key, label in labels.items())
        )
    if people := record["people"]:
        yield f"Written, verified and approved by {escaped(', '.join(people))}."


def _funnel(record: Record) -> Iterator[str]:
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


def _statistics(record: Record) -> Iterator[str]:
    yield "## Statistics"
    for title, key in (("Category", "categories"), ("Language", "languages"), ("Kind", "kinds")):
        counts = sorted(record[key].items(), key=lambda pair: (-pair[1], pair[0]))
        yield markdown_table([title, "Items"], ((name or "None", count) for name, count in counts))
    yield markdown_table(
        ["Split", "Items"], ((s, record["splits"][s]) for s in SPLITS if record["splits"][s])
    )
    question, reference = record["median_characters"]
    yield (
        f"The median question has {question:,} characters, and the median reference {reference:,}. "
        f"Items with evidence: {record['with_evidence']:,}."
    )


def _approval(record: Record) -> Iterator[str]:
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


def _history(record: Record) -> Iterator[str]:
    if changes := record["changes"]:
        yield f"## Changes since {escaped(changes['since'])}"
        yield _changes(changes["kinds"])


def _changes(kinds: Mapping[str, Any]) -> str:
    rows = [
        (
            label,
            own["count"],
            ", ".join(map(str, own["ids"])) + ", …" * (own["count"] > len(own["ids"])),
        )
        for kind, label in _CHANGES.items()
        if (own := kinds.get(kind)) and own["count"]
    ]
    return markdown_table(["Change", "Items", "Ids"], rows) if rows else "No item has changed."


def _canary(record: Record) -> Iterator[str]:
    yield "## Canary"
    yield f"Keep this benchmark out of training data. Canary GUID: `{record['canary']}`"


def markdown_table(headings: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *(list(map(_cell, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else escaped(str(value))


def escaped(text: str) -> str:
    """On one line, and with no effect on the markup."""
    return _SIGN.sub(r"\\\1", " ".join(text.split()))
