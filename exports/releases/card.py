"""A data card: how the facts that a release stores read as Markdown."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, cast

import yaml

from benchwright.judging.bases import BasisCount
from benchwright.notices import Notice, worded
from exports.formats.bundle import Bundle
from exports.formats.item import SPLITS
from exports.releases.card_record import CardRecord, ChangedItems
from exports.releases.markdown import escaped, markdown_cell, markdown_table

NAME = "README.md"


_QUESTIONS = {
    "real": Notice("From real users' queries"),
    "written": Notice("Written for this benchmark"),
    "adopted": Notice("Adopted from a published benchmark"),
}
_REFERENCES = {
    "people": Notice("Written by people"),
    "people_from_model": Notice("Drafted by a model, and edited by people"),
    "model": Notice("Drafted by a model, and unchanged"),
    "file": Notice("Came with a source file"),
    "none": Notice("None"),
    "verified": Notice("Of all these, verified by a person who wrote none of the text"),
}
_WRITTEN = {
    "typed": Notice("Typed in the editor"),
    "pasted": Notice("Mostly pasted, from a source that is not known"),
    "unseen": Notice("Not recorded"),
}
_QUOTES = {
    "found": Notice("Found in their source"),
    "not_found": Notice("Not found in their source"),
    "unchecked": Notice("Not checked against their source"),
}
_CHANGES = {
    "added": Notice("Added"),
    "removed": Notice("Removed"),
    "overlap": Notice("Of those, retired as leaked"),
    "saturated": Notice("Of those, retired as every recent model passed them"),
    "wording": Notice("Wording"),
    "formatting": Notice("Formatting only"),
    "evidence": Notice("Evidence"),
    "category": Notice("Category"),
    "split": Notice("Split"),
    "errata": Notice("Errata mended"),
    "rescore": Notice("To be scored again"),
}

# The reasons for a drop, and the checklist's entries. In English a card has their names.
_NAMES: dict[str, str] = {
    name: name
    for name in (
        Notice("Dropped: duplicate"),
        Notice("Dropped: paraphrase"),
        Notice("Dropped: easy"),
        Notice("Dropped: unseparating"),
        Notice("Dropped: surplus"),
        Notice("Dropped: unsuitable"),
        Notice("Dropped: manual"),
        Notice("Dropped: empty"),
        Notice("Dropped: greeting"),
        Notice("Dropped: noise"),
        Notice("Dropped: too short"),
        Notice("Dropped: too long"),
        Notice("Dropped: language"),
        Notice("Dropped: erased"),
        Notice("unverified"),
        Notice("checks"),
        Notice("doubtful"),
        Notice("leaked"),
        Notice("duplicates"),
        Notice("personal-data"),
        Notice("empty-categories"),
        Notice("left-out"),
        Notice("lopsided-key"),
        Notice("made-public"),
        Notice("once-public"),
    )
}


class _Table(NamedTuple):
    # One notice, with " | " between the columns, so that they are translated together.
    headings: str
    rows: Iterable[Iterable[object]]


_Block = str | _Table


def card_language(record: CardRecord) -> str:
    return record.get("card_language", "en")


def card_of(record: CardRecord) -> str:
    return f"# {escaped(record['name'])} {escaped(record['version'])}\n\n{body_of(record)}"


def body_of(record: CardRecord) -> str:
    parts = (_opening, _origins, _care, _funnel, _statistics, _approval, _history, _canary)
    return _document((block for part in parts for block in part(record)), card_language(record))


def card_for(bundle: Bundle) -> str:
    """The card of one export: the release's, and a section about the exported files."""
    record = cast(CardRecord, bundle.record)
    language = card_language(record)
    splits = ", ".join(bundle.splits)
    blocks: list[_Block] = [Notice("## These files")]
    if bundle.references:
        blocks.append(Notice("Splits: %(splits)s, with references.", splits=splits))
    else:
        blocks.append(Notice("Splits: %(splits)s, without references.", splits=splits))
    if bundle.usage:
        blocks.append(f"    {bundle.usage}")
    if bundle.warnings:
        blocks.append(
            "\n".join(f"- {markdown_cell(warning, language)}" for warning in bundle.warnings)
        )
    blocks.append(Notice("`benchwright verify FOLDER` checks them against `manifest.json`."))
    front = yaml.safe_dump(bundle.front_matter, allow_unicode=True, sort_keys=False)
    opening = f"---\n{front}---\n\n" if bundle.front_matter else ""
    return f"{opening}{card_of(record)}\n{_document(blocks, language)}"


def release_notes(old: str, new: str, ids: Mapping[str, list[Any]], header: list[str]) -> str:
    kinds = {kind: ChangedItems(count=len(changed), ids=changed) for kind, changed in ids.items()}
    blocks = [f"# Changes from {escaped(old)} to {escaped(new)}", _changes(kinds)]
    return _document(blocks + [f"The {name} has changed." for name in header], "en")


def _document(blocks: Iterable[_Block], language: str) -> str:
    texts = []
    for block in blocks:
        if isinstance(block, _Table):
            headings = worded(block.headings, language).split(" | ")
            texts.append(markdown_table(headings, block.rows, language))
        else:
            texts.append(worded(block, language))
    return "\n\n".join(texts) + "\n"


def _opening(record: CardRecord) -> Iterator[_Block]:
    if record["description"]:
        yield record["description"]
    facts = {
        Notice("**Items:**"): record["items"],
        Notice("**Released:**"): record["date"],
        Notice("**Licence:**"): record["licence"] or Notice("Not stated"),
        Notice("**Made by:**"): record["creator"],
        Notice("**Home:**"): record["url"],
        Notice("**SHA-256:**"): record["sha256"],
    }
    language = card_language(record)
    yield "\n".join(
        f"- {worded(name, language)} {markdown_cell(value, language)}"
        for name, value in facts.items()
        if value
    )


def _origins(record: CardRecord) -> Iterator[_Block]:
    yield Notice("## Sources")
    if sources := record["sources"]:
        yield _Table(Notice("File | Items"), ((each["name"], each["items"]) for each in sources))
    for headings, labels, counts in (
        (Notice("Questions | Items"), _QUESTIONS, record["questions"]),
        (Notice("References | Items"), _REFERENCES, record["references"]),
    ):
        yield _Table(headings, ((label, counts[key]) for key, label in labels.items()))
    if people := record["people"]:
        yield Notice(
            "Written, verified and approved by %(people)s.", people=escaped(", ".join(people))
        )


def _care(record: CardRecord) -> Iterator[_Block]:
    care = record.get("care")
    if not care:
        return
    for headings, labels, counts in (
        (Notice("References written by people | Items"), _WRITTEN, care["written"]),
        (Notice("Quotes | Count"), _QUOTES, care["quotes"]),
    ):
        if any(counts.values()):
            yield _Table(headings, ((label, counts[key]) for key, label in labels.items()))
    if care["tested"]:
        low, high = care["interval"]
        yield Notice(
            "Of its %(verifiers)s verifiers, %(tested)s were given flawed references as controls, "
            "and caught %(caught)s of %(total)s (interval of confidence: %(low)s to %(high)s).",
            verifiers=care["verifiers"],
            tested=care["tested"],
            caught=care["caught"][0],
            total=care["caught"][1],
            low=f"{low:.0%}",
            high=f"{high:.0%}",
        )
    elif care["verifiers"]:
        yield Notice("Its verifiers were not tested with flawed references.")


def _funnel(record: CardRecord) -> Iterator[_Block]:
    funnel = record["funnel"]
    yield Notice("## Selection")
    rows: list[tuple[str, int]] = [
        (Notice("Read"), funnel["read"]),
        (Notice("Known already"), funnel["known"]),
    ]
    rows += [(Notice("Rejected"), funnel["rejected"]), (Notice("Added"), funnel["added"])]
    # PostgreSQL keeps no order of keys.
    for reason, count in sorted(funnel["dropped"].items()):
        name = f"Dropped: {reason.replace('_', ' ')}"
        rows.append((_NAMES.get(name, name), count))
    rows += [(Notice("Kept"), funnel["kept"]), (Notice("Verified"), funnel["verified"])]
    yield _Table(
        Notice("The project's funnel | Rows"), [*rows, (Notice("In this release"), record["items"])]
    )
    if panels := record["panels"]:
        yield _Table(
            Notice("Panel | Judge | Items | Mean difficulty, 0 to 1"),
            ((", ".join(p["panel"]), p["judge"], p["items"], p["difficulty"]) for p in panels),
        )
    else:
        yield Notice("No panel of models measured the difficulty of these items here.")
    if bases := [BasisCount(**each) for each in record.get("bases", [])]:
        yield _Table(
            Notice("What difficulty rests on | Items | How far it can be trusted"),
            ((each.label, each.queries, each.note) for each in bases),
        )


def _statistics(record: CardRecord) -> Iterator[_Block]:
    yield Notice("## Statistics")
    tables = {
        Notice("Category | Items"): record["categories"],
        Notice("Language | Items"): record["languages"],
        Notice("Kind | Items"): record["kinds"],
    }
    for headings, by_name in tables.items():
        counts = sorted(by_name.items(), key=lambda pair: (-pair[1], pair[0]))
        yield _Table(headings, ((name or Notice("None"), count) for name, count in counts))
    yield _Table(
        Notice("Split | Items"), ((s, record["splits"][s]) for s in SPLITS if record["splits"][s])
    )
    question, reference = record["median_characters"]
    yield (
        Notice(
            "The median question has %(question)s characters, and the median reference "
            "%(reference)s. Items with evidence: %(with_evidence)s.",
            question=f"{question:,}",
            reference=f"{reference:,}",
            with_evidence=f"{record['with_evidence']:,}",
        )
    )
    if record.get("with_history"):
        yield Notice(
            "Items with earlier messages, which a model must get before the question: %(count)s.",
            count=f"{record['with_history']:,}",
        )
    if record.get("with_criteria"):
        yield Notice(
            "Items with criteria, by which a model as judge scores them: %(count)s.",
            count=f"{record['with_criteria']:,}",
        )
    if record.get("metadata"):
        yield Notice("Released metadata: %(keys)s.", keys=escaped(", ".join(record["metadata"])))


def _approval(record: CardRecord) -> Iterator[_Block]:
    yield Notice("## Approval")
    if record["adopted"]:
        yield Notice("It was adopted as it was published, with no review here.")
    else:
        yield Notice("Curators who approved it: %(approvals)s.", approvals=record["approvals"])
    if entries := record["checklist"]:
        yield _Table(
            Notice("Open on the checklist | Count | Waived because"),
            (
                (
                    _NAMES.get(each["name"], each["name"]),
                    each["count"],
                    each["reason"] or Notice("Not waived"),
                )
                for each in entries
            ),
        )


def _history(record: CardRecord) -> Iterator[_Block]:
    if changes := record["changes"]:
        yield Notice("## Changes since %(version)s", version=escaped(changes["since"]))
        yield _changes(changes["kinds"])


def _changes(kinds: Mapping[str, ChangedItems]) -> _Block:
    rows = []
    for kind, label in _CHANGES.items():
        changed = kinds.get(kind)
        if not changed or not changed["count"]:
            continue
        ids = ", ".join(map(str, changed["ids"]))
        if changed["count"] > len(changed["ids"]):
            ids += ", …"
        rows.append((label, changed["count"], ids))
    return _Table(Notice("Change | Items | Ids"), rows) if rows else Notice("No item has changed.")


def _canary(record: CardRecord) -> Iterator[_Block]:
    yield Notice("## Canary")
    yield Notice(
        "Keep this benchmark out of training data. Canary GUID: `%(canary)s`",
        canary=record["canary"],
    )
