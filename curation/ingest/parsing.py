"""From a file's cells to queries."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, Any, TypeVar

from benchwright.items.content import ItemContent
from benchwright.items.kinds import OPEN
from benchwright.items.kinds.base import Payload
from benchwright.notices import Notice
from benchwright.text import canonical_json, is_web_url, storable
from curation.ingest.chats import CHAT_COLUMNS, Chat, Turn, chat_of, find_chat
from curation.ingest.kinds import take_kind
from curation.ingest.shapes import KIND_FIELDS, may_be_published, reshape
from curation.ingest.shapes.choice import Numbering
from curation.readers import Cells, Hints, Invalid, Reading, Schema, label_of, text_of
from curation.readers.columns import Several, plain_name
from curation.readers.json_rows import decode
from curation.readers.reading import Splitter
from curation.readers.rows import MAX_NESTING

T = TypeVar("T")

MAX_QUESTION_CHARACTERS = 1_000_000

# Names that can only be those of the question's column.
_SURE = [
    *("question", "query", "prompt", "user_query", "user_question", "user_prompt", "user_input"),
    *("user_message", "question_text", "query_text", "questions", "queries", "prompts"),
    *(
        "问题",
        "提问",
        "题目",
        "用户问题",
        "用户提问",
        "用户输入",
        "用户输入内容",
        "问题内容",
        "問題",
        "提問",
        "題目",
    ),
]
# These are the question's column unless the row also has a conversation.
_LIKELY = ["instruction", "input", "text", "content", "message", "内容", "文本", "输入", "內容"]

SCHEMA = Schema(
    aliases={
        "question": [
            *_SURE,
            *(name for name in CHAT_COLUMNS if name not in ("history", "body", "request")),
            *_LIKELY,
            "body",
            "request",
            "history",
            "problem",
        ],
        "id": [
            *("question_id", "query_id", "prompt_id", "custom_id", "id", "uid", "conversation_id"),
            *("conversation_hash", "request_id", "trace_id", "编号", "序号", "編號", "序號"),
        ],
        "category": ["category", "user_intent", "intent", "类别", "分类", "類別", "分類"],
        "subcategory": ["subcategory", "子类别", "子类", "子類別"],
        # Not "answer" or "response": in a log, that is what the service replied.
        "reference": [
            *("reference", "reference_answer", "reference_ans", "参考答案", "标准答案", "參考答案"),
        ],
        "evidences": ["evidences", "evidence", "证据", "證據"],
    },
    required="question",
    remedy=Notice(
        "name the one that holds the question with --column, adding --no-header if "
        "that line is data, or use --plain if each line is a question"
    ),
    combinable=("question", "options", "accepted", "tests", "setup"),
)
FIELDS = [*SCHEMA.aliases, *KIND_FIELDS]

_SURE_NAMES = {plain_name(name) for name in _SURE}
_LIKELY_NAMES = {plain_name(name) for name in [*_LIKELY, "body", "request", "problem"]}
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
    # Of the rows that name none. Else it goes by their columns.
    kind: str = ""
    # Whether the file is a published benchmark, and no log.
    benchmark: bool = False
    numbering: Numbering = Numbering.FROM_ZERO


@dataclass(slots=True)
class QueryRow:
    fingerprint: str
    source_id: str
    content: ItemContent
    metadata: dict[str, Any]
    # Whether the file had one, if only an empty one.
    has_evidence_list: bool = False
    turns: int = 1
    # What the user should know about how it was read.
    notes: Sequence[str] = ()
    has_system_prompt: bool = False
    # Those that it would have had under the mappings of earlier imports.
    other_fingerprints: Sequence[str] = ()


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
        if options.benchmark or self._maps_kind_fields:
            rows = _reshaped_rows(cells, options)
        elif options.kind or may_be_published(cells):
            rows = _reshaped_rows_with_original_fingerprints(cells, options)
        else:
            rows = _rows(cells, options, options.kind, {})
        for row in rows:
            key = bytes.fromhex(row.fingerprint)
            self._seen[key] = self._seen.get(key, 0) + 1
            row.fingerprint += f"{self._seen[key]:08x}"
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

    def parse(cells: Cells) -> list[T]:
        as_earlier = [other.reread(cells.whole) for other in other_parsers]
        rows = parser.parse(cells)
        for others in as_earlier:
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
        row.notes = shaped.notes
    return rows


def _rows(cells: Cells, options: LogOptions, default_kind: str, fields: Payload) -> list[QueryRow]:
    """One for each turn that is taken. Their fingerprints are of the content alone."""
    chat = _chat(cells, "question" in options.columns)
    known = cells.known
    source_id = label_of(known["id"], "id") if "id" in known else ""
    category = label_of(known["category"], "category") if "category" in known else ""
    subcategory = label_of(known["subcategory"], "subcategory") if "subcategory" in known else ""
    evidences = _evidences(known["evidences"]) if "evidences" in known else []
    rows = []
    taken = range(len(chat.turns)) if options.all_turns else [chat.main]
    for turn_index in taken:
        question = storable(chat.turns[turn_index].text)
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise Invalid(
                Notice(
                    "the question is longer than %(most)s characters",
                    most=f"{MAX_QUESTION_CHARACTERS:,}",
                )
            )
        reference = _reference(known["reference"], chat, turn_index) if "reference" in known else ""
        kind = OPEN
        payload = Payload()
        if len(chat.turns) == 1 and (cells.others or default_kind or fields):
            kind, reference, payload = take_kind(
                cells.others, question, reference, default_kind, fields
            )
        metadata = _metadata(chat.turns[turn_index], cells.others, turn_index)
        turn_evidences = evidences if turn_index == chat.main else []
        rest = _stable_json(turn_evidences, metadata) if turn_evidences or metadata else ""
        if kind != OPEN:
            rest += canonical_json([kind, payload])
        hashed = "\0".join((source_id, question, category, subcategory, reference, rest))
        content = ItemContent(
            question=question,
            category=category,
            subcategory=subcategory,
            reference=reference,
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
                turns=len(chat.turns),
                has_system_prompt=chat.has_system_prompt,
            )
        )
    return rows


def _stable_json(evidences: list[dict[str, str]], metadata: dict[str, Any]) -> str:
    return canonical_json(
        [evidences, {k: v for k, v in metadata.items() if k not in _UNSTABLE_KEYS}]
    )


def _chat(cells: Cells, chosen: bool) -> Chat:
    value = cells.known.get("question")
    column = cells.columns.get("question")
    if column is None:
        raise Invalid(Notice("the question is missing"))
    sure = plain_name(column) in _SURE_NAMES
    # Beside a conversation, a `prompt` is the system's, or repeats the first turn.
    sure = sure and not (column == "prompt" and not chosen and cells.others.get("messages"))
    if sure and isinstance(value, str) and not value.startswith("[{"):
        for name in ("messages", "conversations", "conversation"):
            if isinstance(cells.others.get(name), list):
                del cells.others[name]
        return Chat([Turn(value)])
    if not sure and (not chosen or column in CHAT_COLUMNS):
        fields = {**cells.others, column: value}
        # Langfuse is known by this key, which may have been taken as the id.
        if cells.columns.get("id") == "trace_id":
            fields["trace_id"] = cells.known["id"]
        if chat := find_chat(fields):
            cells.others = fields
            return chat
        if str(cells.others.get("role") or "user").lower() not in ("user", "human"):
            raise Invalid(Notice("it is not a user's turn"))
    chat = chat_of(value)
    if chat and chat.turns:
        return chat
    if value is None:
        raise Invalid(Notice("the question is missing"))
    is_question = sure or chosen or plain_name(column) in _LIKELY_NAMES or _is_prose(value)
    if value == [] or not is_question:
        raise Invalid(Notice("it has no user turn with text"))
    return Chat([Turn(text_of(value, "question"))])


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and not value.startswith(("[", "{"))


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
