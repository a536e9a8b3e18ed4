"""From a file's cells to queries."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import IO, Any, TypeVar

from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.items.history import History, tidy_history
from benchwright.items.kinds import OPEN
from benchwright.items.kinds.base import Payload
from benchwright.notices import Notice, as_clause
from benchwright.text import canonical_json, is_web_url, storable
from curation.ingest.chats.chat import ALL, Chat, Turn
from curation.ingest.chats.finding import chat_in
from curation.ingest.chats.telemetry import SPANS, spans_in
from curation.ingest.chats.without_history import turns_in
from curation.ingest.columns import SCHEMA
from curation.ingest.criteria import take_criteria
from curation.ingest.kinds import take_kind
from curation.ingest.shapes import KIND_FIELDS, may_be_published, reshape
from curation.ingest.shapes.choice import Numbering
from curation.ingest.times import time_in
from curation.readers import Cells, Hints, Invalid, Reading, label_of, text_of
from curation.readers.columns import Several
from curation.readers.json_rows import decode
from curation.readers.reading import Splitter
from curation.readers.rows import MAX_NESTING

T = TypeVar("T")

MAX_QUESTION_CHARACTERS = 1_000_000

# A later export of the same conversation differs in these.
_UNSTABLE_KEYS = {"update_time", "updated_at", "updatedAt"}


@dataclass(frozen=True)
class LogOptions:
    """How to read a log. The defaults detect everything."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""
    plain: bool = False
    no_header: bool = False
    all_turns: bool = False
    # FIRST, LAST or ALL. If empty, it goes by how each row ends.
    turns: str = ""
    # To read it as 0.1.0 did.
    without_history: bool = False
    # Of the rows that name none. Else it goes by their columns.
    kind: str = ""
    # Whether the file is a published benchmark, and no log.
    benchmark: bool = False
    numbering: Numbering = Numbering.FROM_ZERO

    @classmethod
    def of_job(cls, how: Mapping[str, Any]) -> "LogOptions":
        """A job of 0.1.0 has no `turns`."""
        return cls(**how, without_history="turns" not in how)


@dataclass(slots=True)
class QueryRow:
    fingerprint: str
    source_id: str
    content: ItemContent
    metadata: dict[str, Any]
    # Whether the file had one, if only an empty one.
    has_evidence_list: bool = False
    # How many of the user's turns came after the question, and were left out.
    later_turns: int = 0
    # What the user should know about how it was read.
    notes: Sequence[str] = ()
    asked_at: datetime | None = None
    has_attachment: bool = False
    # What the log has after the question. It is not stored.
    reply: str = ""
    # The names of those that the request offered.
    tools: Sequence[str] = ()
    # Those that it would have had under the mappings of earlier imports.
    other_fingerprints: Sequence[str] = ()
    # Those that 0.1.0 gave it. In a newer import, they may be another row's.
    fingerprints_without_history: Sequence[str] = ()


class _Parser:
    """Reads one file's rows in one way, and counts how often it has seen each."""

    def __init__(self, options: LogOptions) -> None:
        self.options = options
        self.schema = SCHEMA.choosing(options.columns)
        self._splitter = Splitter(self.schema)
        self._maps_kind_fields = not options.columns.keys().isdisjoint(KIND_FIELDS)
        self._seen: dict[bytes, int] = {}

    def parse(self, cells: Cells) -> list[QueryRow]:
        options = self.options
        if cells.columns.get("question") == SPANS and not options.without_history:
            return self._parse_spans(cells.known["question"])
        if options.benchmark or self._maps_kind_fields:
            rows = _reshaped_rows(cells, options)
        elif options.kind or may_be_published(cells):
            rows = _reshaped_rows_with_original_fingerprints(cells, options)
        else:
            rows = _rows(cells, options, options.kind, {})
        for row in rows:
            key = bytes.fromhex(row.fingerprint)
            count = self._seen[key] = self._seen.get(key, 0) + 1
            row.fingerprint += f"{count:08x}"
        return rows

    def _parse_spans(self, resources: Any) -> list[QueryRow]:
        """A collector writes many spans to a row, of which few are chats."""
        rows = [row for span in spans_in(resources) for row in self.reread(span)]
        if not rows:
            raise Invalid(Notice("none of its spans is a chat with a user turn"))
        return rows

    def reread(self, row: dict[str, Any]) -> list[QueryRow]:
        """Parse a row that was split by another mapping. Nothing, if this one rejects it."""
        try:
            return self.parse(self._splitter.split(row))
        except Invalid:
            return []

    def fits(self, names: Sequence[str]) -> bool:
        """Whether a file with these columns can be read in this way."""
        needed = {field for field, column in self.options.columns.items() if column}
        return needed | {"question"} <= self.schema.match(names).keys()


def read_queries(
    file: IO[bytes],
    name: str,
    options: LogOptions,
    finish: Callable[[QueryRow], T],
    earlier: Sequence[LogOptions] = (),
) -> Reading[T]:
    """Iterate over the result once: it counts how often it has seen each row.

    A fingerprint depends on how the columns were mapped. So each row is also read in the ways of
    the `earlier` imports, to find the fingerprints that they would have given it.
    """
    parser = _Parser(options)
    question_column = options.columns.get("question")

    def parse(cells: Cells) -> list[T]:
        if not other_parsers:
            return list(map(finish, parser.parse(cells)))
        as_earlier = {other: other.reread(cells.whole) for other in other_parsers}
        rows = parser.parse(cells)
        for other, others in as_earlier.items():
            if other.options.without_history:
                chose_turns = bool(options.turns or options.all_turns)
                same_column = other.options.columns.get("question") == question_column
                _add_fingerprints_without_history(rows, others, same_column, chose_turns)
            else:
                _add_other_fingerprints(rows, others)
        return [finish(row) for row in rows]

    hints = Hints(options.encoding, options.plain, options.no_header)
    reading = Reading(file, name, parser.schema, parse, hints)
    other_parsers = [other for other in map(_Parser, earlier) if other.fits(reading.names)]
    return reading


def _add_other_fingerprints(rows: list[QueryRow], others: list[QueryRow]) -> None:
    """Another column as the question makes another query, so the questions must agree."""
    if len(rows) != len(others):
        return
    for row, other in zip(rows, others, strict=True):
        if row.content.question == other.content.question:
            row.other_fingerprints = (*row.other_fingerprints, other.fingerprint)


def _add_fingerprints_without_history(
    rows: list[QueryRow], old_rows: list[QueryRow], same_column: bool, chose_turns: bool
) -> None:
    """A row that 0.1.0 imported is known, whichever turn it took, unless the user wants others."""
    unmatched = list(old_rows)
    for row in rows:
        same = [old for old in unmatched if old.content.question == row.content.question][:1]
        if same:
            unmatched.remove(same[0])
        elif same_column and (not chose_turns or (len(rows) == 1 and not row.content.history)):
            same = old_rows
        found = [old.fingerprint for old in same]
        row.fingerprints_without_history = (*row.fingerprints_without_history, *found)


def _reshaped_rows_with_original_fingerprints(cells: Cells, options: LogOptions) -> list[QueryRow]:
    """Convert a published benchmark's row, but fingerprint its cells as the file has them.

    Fingerprints are stored. If they were of the converted row, each change to a conversion would
    make a file that was imported before add its rows again.
    """
    if isinstance(cells.known.get("question"), Several):
        return _reshaped_rows(cells, options)
    try:
        given = _rows(replace(cells, others=dict(cells.others)), options, options.kind, {})
    except Invalid:
        return _reshaped_rows(cells, options)
    try:
        rows = _reshaped_rows(cells, options)
    except Invalid:
        return given
    if len(rows) != len(given):
        return given
    for row, as_given in zip(rows, given, strict=True):
        row.fingerprint = as_given.fingerprint
    return rows


def _reshaped_rows(cells: Cells, options: LogOptions) -> list[QueryRow]:
    shaped = reshape(cells, options.columns, options.kind, options.benchmark, options.numbering)
    if shaped is None:
        fields = {name: cells.known.get(name) for name in KIND_FIELDS if name in options.columns}
        return _rows(cells, options, options.kind, fields)
    known = {"question": shaped.question, "reference": shaped.reference, "id": shaped.source_id}
    converted = Cells(cells.known | known, shaped.others, cells.columns)
    rows = _rows(converted, options, shaped.kind, shaped.fields)
    for row in rows:
        row.notes = [*row.notes, *shaped.notes]
    return rows


def _rows(cells: Cells, options: LogOptions, default_kind: str, fields: Payload) -> list[QueryRow]:
    """One for each turn that is taken. Their fingerprints are of the content alone."""
    if options.without_history:
        chat = turns_in(cells, "question" in options.columns)
    else:
        chat = chat_in(cells, options.columns)
    criteria = []
    if (cells.others or options.columns) and not options.without_history:
        cells = replace(cells, known=dict(cells.known))
        criteria = take_criteria(cells, options.columns)
    known = cells.known
    source_id = label_of(known["id"], "id") if "id" in known else storable(chat.source_id[:200])
    category = label_of(known["category"], "category") if "category" in known else ""
    subcategory = label_of(known["subcategory"], "subcategory") if "subcategory" in known else ""
    evidences = _evidences(known["evidences"]) if "evidences" in known else []
    rows = []
    taken = chat.choose(ALL if options.all_turns else options.turns)
    for turn_index in taken:
        turn = chat.turns[turn_index]
        question = storable(turn.text)
        history = _history(chat, turn) if turn.position else []
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise Invalid(
                Notice(
                    "the question is longer than %(most)s characters",
                    most=f"{MAX_QUESTION_CHARACTERS:,}",
                )
            )
        reference = _reference(known["reference"], chat, turn_index) if "reference" in known else ""
        kind = OPEN
        payload: Payload = {}
        # A row's options or tests belong to its one question.
        has_one_question = len(chat.turns) == 1 or (chat.is_request and taken == [chat.main])
        if has_one_question and (cells.others or default_kind or fields):
            kind, reference, payload = take_kind(
                cells.others, question, reference, default_kind, fields
            )
        if criteria and kind != OPEN:
            cells.others["criteria"] = criteria
        turn_criteria = criteria if kind == OPEN and turn_index == chat.main else []
        metadata = _metadata(turn, cells.others, turn_index)
        turn_evidences = evidences if turn_index == chat.main else []
        rest = _stable_json(turn_evidences, metadata) if turn_evidences or metadata else ""
        if kind != OPEN:
            rest += canonical_json([kind, payload])
        if history:
            rest += canonical_json(history)
        if turn_criteria:
            rest += canonical_json(turn_criteria)
        hashed = "\0".join((source_id, question, category, subcategory, reference, rest))
        content = ItemContent(
            history=history,
            question=question,
            category=category,
            subcategory=subcategory,
            reference=reference,
            criteria=turn_criteria,
            evidences=turn_evidences,
            kind=kind,
            payload=payload,
        )
        rows.append(
            QueryRow(
                fingerprint=hashlib.blake2s(hashed.encode(), digest_size=12).hexdigest(),
                source_id=source_id,
                content=content,
                metadata=metadata,
                has_evidence_list=known.get("evidences") is not None,
                later_turns=len(chat.turns) - 1 - turn_index,
                notes=chat.notes,
                asked_at=time_in(metadata) if metadata else None,
                has_attachment=turn.has_attachment,
                reply=chat.reply_to(turn),
                tools=chat.tools,
            )
        )
    return rows


def _history(chat: Chat, turn: Turn) -> History:
    try:
        return tidy_history(chat.messages[: turn.position])
    except Refused as refusal:
        raise Invalid(as_clause(str(refusal))) from None


def _stable_json(evidences: list[dict[str, str]], metadata: dict[str, Any]) -> str:
    return canonical_json(
        [evidences, {k: v for k, v in metadata.items() if k not in _UNSTABLE_KEYS}]
    )


def _reference(value: Any, chat: Chat, turn_index: int) -> str:
    is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
    if is_list and len(value) == len(chat.turns):
        # One for each turn, as in MT-Bench.
        text = storable(value[turn_index])
    elif turn_index != chat.main:
        text = ""
    elif is_list:
        # Several that are acceptable.
        text = storable("\n".join(value))
    else:
        text = text_of(value, "reference")
    return text if text.strip() else ""


def _metadata(turn: Turn, others: dict[str, Any], turn_index: int) -> dict[str, Any]:
    if not (others or turn.metadata or turn_index):
        return {}
    fields = {**turn.metadata, **others}
    if turn_index:
        fields["turn"] = str(turn_index + 1)
    return {
        storable(key): _clean(value) for key, value in fields.items() if value not in ("", None)
    }


def _evidences(value: Any) -> list[dict[str, str]]:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        # A table holds the list as JSON, but a citation such as "[1] Smith" opens the same way.
        decoded = decode(value)
        if decoded is not None:
            value = decoded
    found = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            if item and not item.keys() & {"url", "quote"}:
                raise Invalid(Notice("an evidence has neither “url” nor “quote”"))
            url = text_of(item.get("url"), "URL")
            quote = text_of(item.get("quote"), "quote")
        else:
            text = text_of(item, "evidence")
            url = text if is_web_url(text) else ""
            quote = "" if url else text
        if url.strip() or quote.strip():
            found.append({"url": url, "quote": quote})
    return found


def _clean(value: Any, depth: int = 1) -> Any:
    if isinstance(value, str):
        return storable(value)
    if depth > MAX_NESTING:
        raise Invalid(Notice("nested more than %(most)s deep", most=MAX_NESTING))
    if isinstance(value, dict):
        return {storable(key): _clean(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean(item, depth + 1) for item in value]
    return value
