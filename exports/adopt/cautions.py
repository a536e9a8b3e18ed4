"""Warnings about the items that were read: what was left out or guessed, and what is faulty."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from benchwright.items.content import LABEL_FIELDS, WORDING_FIELDS
from benchwright.items.kinds import ITEM_KINDS, overused_keys
from benchwright.notices import Notice, labelled, with_full_stop
from curation.ingest.parsing import QueryRow
from curation.ingest.shapes.choice import OPTION_COLUMNS
from curation.readers.columns import plain_name
from exports.formats.bundle import listed

# Benchwright adds these itself, in an export or as it reads a chat.
_EXPORT_COLUMNS = ("split", "canary", "turn")
# Columns about the answer or the item's origin, which a model must not be shown.
_NOT_FOR_THE_MODEL = re.compile(
    r"solution|explanation|analysis|rationale|reason|answer|source|equation|canary|targets$"
    r"|reference|challengetest|解析|答案|来源"
)
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|\S+")
_MIN_PROSE_WORDS = 4


def cautions_about(rows: Sequence[QueryRow]) -> Iterator[str]:
    yield from _left_out(rows)
    yield from _unused_columns(rows)
    yield from _faults(rows)


def _left_out(rows: Sequence[QueryRow]) -> Iterator[str]:
    if count := sum(not row.content.has_answer for row in rows):
        yield Notice(
            "Items with no reference: %(count)s. `--map reference=COLUMN` names its column.",
            count=count,
        )
    if count := sum(row.later_turns > 0 for row in rows):
        yield Notice(
            "Items with several turns, of which only the first is adopted: %(count)s.", count=count
        )
    if count := sum(row.has_attachment for row in rows):
        yield Notice("Items with an attachment, which is not adopted: %(count)s.", count=count)
    if count := sum(bool(row.tools) for row in rows):
        yield Notice("Items that offer tools, which are not adopted: %(count)s.", count=count)


def _unused_columns(rows: Sequence[QueryRow]) -> Iterator[str]:
    columns: dict[str, None] = {}
    with_text = Counter[str]()
    for row in rows:
        unused = {
            key: cell for key, cell in row.metadata.items() if key.lower() not in _EXPORT_COLUMNS
        }
        columns.update(dict.fromkeys(unused))
        if unused:
            used = _without_spaces(" ".join(row.content.texts([*WORDING_FIELDS, *LABEL_FIELDS])))
            with_text.update(
                {path: 1 for path, text in _texts_in(unused) if _is_unused_text(path, text, used)}
            )
    if with_text:
        names = [name for name, _count in with_text.most_common()]
        remedy = Notice(
            "If items need it, adopt again with `--map question=%(column)s,QUESTION_COLUMN`.",
            column=names[0],
        )
        if plain_name(names[0]) in OPTION_COLUMNS:
            remedy = Notice("If these are the items' options, adopt again with `--kind choice`.")
        counted = listed(
            Notice("“%(name)s” (rows: %(count)s)", name=name, count=with_text[name])
            for name in names
        )
        yield Notice(
            "These columns have text that was not used: %(columns)s. %(remedy)s",
            columns=counted,
            remedy=remedy,
        )
    if columns:
        yield Notice(
            "These columns stay with the queries, and are released only if "
            "`publishing --metadata` names them: %(columns)s.",
            columns=listed(columns),
        )


def _texts_in(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts_in(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts_in(inner, path)
    elif isinstance(value, str):
        yield path, value


def _is_unused_text(path: str, text: str, used: str) -> bool:
    if _NOT_FOR_THE_MODEL.search(plain_name(path)):
        return False
    is_option = plain_name(path.partition(".")[0]) in OPTION_COLUMNS
    if not is_option and len(_WORD.findall(text[:500])) < _MIN_PROSE_WORDS:
        return False
    return _without_spaces(text) not in used


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _faults(rows: Sequence[QueryRow]) -> Iterator[str]:
    if letters := overused_keys([row.content for row in rows]):
        yield Notice(
            "The key is lopsided: %(letters)s is right far more often than by chance.",
            letters=", ".join(letters),
        )
    ids_by_message = defaultdict(list)
    for position, row in enumerate(rows, 1):
        kind = ITEM_KINDS[row.content.kind]
        messages = [Notice("%(note)s. Items", note=note) for note in row.notes]
        messages += [
            Notice("Items with the flag %(name)s", name=name)
            for name, _words in kind.faults(row.content)
        ]
        flaw = row.content.reference and kind.flaw(row.content)
        if flaw:
            messages.append(
                Notice("No answer to some items can be scored. %(flaw)s Items", flaw=flaw)
            )
        for message in messages:
            ids_by_message[message].append(row.source_id or position)
    for message, ids in ids_by_message.items():
        yield labelled(message, with_full_stop(listed(ids)))
