"""Deciding whether a row has a bare question or a conversation, and what came before it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from benchwright.items.history import SYSTEM
from benchwright.notices import Notice
from curation.ingest.chats.chat import Chat, Turn
from curation.ingest.chats.messages import LoggedMessage, read_messages, read_pairs
from curation.ingest.chats.shapes import CHAT_COLUMNS, add_settings, chat_of, decoded, find_chat
from curation.ingest.columns import LIKELY_NAMES, SURE_NAMES
from curation.readers import Cells, Invalid, text_of
from curation.readers.columns import plain_name
from curation.readers.json_rows import decode

_CONVERSATION_COLUMNS = ("messages", "conversations", "conversation")
# Not "system" alone: beside a bare question, that may be where the user's ticket came from.
_SYSTEM_COLUMNS = {"systemprompt", "systemmessage", "系统提示词", "系统提示"}
_HISTORY_COLUMNS = {"history", "chathistory", "历史对话", "对话历史"}
# A log may have cut it short, so that it no longer parses.
_CUT_JSON = re.compile(r'[\[{]+\s*"(?:role|content|messages|model|type|parts|args)":')
_RAW_JSON = Notice(
    "Some questions are raw JSON of no known shape. If the question is inside it, undo this import "
    "and choose its column, as in `--column input.text`"
)
_UNUSED_CONVERSATION = Notice(
    "Some rows have a conversation that their question is not in, so it was left out. If it came "
    "before the question, undo this import and add `--map history=COLUMN`"
)


def chat_in(cells: Cells, chosen: Mapping[str, str]) -> Chat:
    """`chosen` are the user's choices of columns. What is used leaves `cells.others`."""
    question = cells.known.get("question")
    # Most rows of most logs are a bare question.
    is_prose = isinstance(question, str) and not question.startswith(("[", "{"))
    is_bare = is_prose and not (cells.others or chosen)
    if is_bare and plain_name(cells.columns["question"]) in SURE_NAMES:
        return Chat([Turn(str(question))])
    chat = _own_chat(cells, "question" in chosen)
    if chosen.get("history"):
        chat.put_first(_mapped_history(cells.known.get("history")))
    elif "history" in chosen:
        for turn in chat.turns:
            turn.position = 0
    elif cells.others:
        _add_history_columns(chat, cells.others)
    if any(_is_json(turn.text) for turn in chat.turns):
        chat.notes = [*chat.notes, _RAW_JSON]
    return chat


def _own_chat(cells: Cells, chosen: bool) -> Chat:
    value = cells.known.get("question")
    column = cells.columns.get("question")
    if column is None:
        raise Invalid(Notice("the question is missing"))
    sure = plain_name(column) in SURE_NAMES
    # Beside a conversation, a `prompt` is the system's, or repeats a turn.
    is_beside_chat = column == "prompt" and not chosen and bool(cells.others.get("messages"))
    sure = sure and not is_beside_chat
    if sure and isinstance(value, str) and not value.startswith("[{"):
        return _question_and_its_chat(value, cells.others)
    if not sure and (not chosen or column.lower() in CHAT_COLUMNS):
        fields = {**cells.others, column: value}
        # Langfuse is known by this key, which may have been taken as the id.
        if plain_name(cells.columns.get("id", "")) == "traceid":
            fields["trace_id"] = cells.known["id"]
        if chat := find_chat(fields):
            if is_beside_chat:
                _add_prompt(chat, fields.pop(column))
            cells.others = fields
            return chat
        if str(cells.others.get("role") or "user").lower() not in ("user", "human"):
            raise Invalid(Notice("it is not a user's turn"))
    chat = chat_of(value)
    if chat and chat.turns:
        add_settings(chat, cells.others)
        return chat
    if value is None:
        raise Invalid(Notice("the question is missing"))
    is_prose = isinstance(value, str) and not value.startswith(("[", "{"))
    if value == [] or not (sure or chosen or plain_name(column) in LIKELY_NAMES or is_prose):
        raise Invalid(Notice("it is not a chat, or has no user turn with text"))
    return Chat([Turn(text_of(value, "question"))])


def _question_and_its_chat(question: str, others: dict[str, Any]) -> Chat:
    """A row may have the conversation beside its question. The history is then what came before."""
    chat = Chat([Turn(question)])
    for name in _CONVERSATION_COLUMNS:
        whole = chat_of(others[name]) if name in others else None
        if whole is None:
            continue
        del others[name]
        add_settings(whole, others)
        asked = [turn for turn in whole.turns if turn.text.strip() == question.strip()]
        if asked:
            turn = asked[-1 if whole.is_request else 0]
            chat.turns = [Turn(question, {}, turn.position, turn.has_attachment)]
            chat.messages = whole.messages
            chat.tools = whole.tools
        else:
            chat.notes = [_UNUSED_CONVERSATION]
    return chat


def _add_prompt(chat: Chat, prompt: Any) -> None:
    if isinstance(prompt, str):
        repeats = any(prompt.strip() in each["content"] for each in chat.messages)
        if not repeats:
            chat.put_first([LoggedMessage(SYSTEM, prompt)])


def _add_history_columns(chat: Chat, others: dict[str, Any]) -> None:
    history_column, system_column = _context_columns(tuple(others))
    earlier = _messages_in(others[history_column]) if history_column else None
    if earlier is not None:
        del others[history_column]
        chat.put_first(earlier)
    if system_column and isinstance(others[system_column], str):
        chat.put_first([LoggedMessage(SYSTEM, others.pop(system_column))])


@lru_cache(maxsize=256)
def _context_columns(names: tuple[str, ...]) -> tuple[str, str]:
    history = (name for name in names if plain_name(name) in _HISTORY_COLUMNS)
    system = (name for name in names if plain_name(name) in _SYSTEM_COLUMNS)
    return next(history, ""), next(system, "")


def _mapped_history(cell: Any) -> list[LoggedMessage]:
    """A plain text is a system prompt."""
    messages = _messages_in(cell)
    if messages is None:
        return [LoggedMessage(SYSTEM, text_of(cell, "history"))]
    return messages


def _messages_in(cell: Any) -> list[LoggedMessage] | None:
    value = decoded(cell)
    return read_messages(value) or read_pairs(value)


def _is_json(text: str) -> bool:
    if not text.startswith(("{", "[{", '["', "[[")):
        return False
    return bool(decode(text) or _CUT_JSON.match(text))
