"""Chats as 0.1.0 read them: the user's turns alone, with the first as the query.

The fingerprints that it stored rest on this, and are how its rows are known when a file is read
again. So what this module finds must never change.
"""

import ast
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from benchwright.notices import Notice
from benchwright.text import fold
from curation.ingest.chats.chat import Chat, Fields, Turn
from curation.ingest.chats.messages import as_object
from curation.ingest.chats.shapes import branch_of
from curation.ingest.columns import LIKELY_NAMES, SURE_NAMES
from curation.readers import Cells, Invalid, text_of
from curation.readers.columns import plain_name
from curation.readers.json_rows import decode

_MAX_LITERAL_CHARACTERS = 200_000
_USERS = {"user", "human", "prompter", "用户"}
_TEXT_PARTS = {None, "text", "input_text", "audio_transcription"}
_TURN_METADATA = ("language", "timestamp", "create_time")
_REQUEST_TEXT = ("messages", "input", "prompt", "question", "query")


def turns_in(cells: Cells, chosen: bool) -> Chat:
    value = cells.known.get("question")
    column = cells.columns.get("question")
    if column is None:
        raise Invalid(Notice("the question is missing"))
    sure = plain_name(column) in SURE_NAMES
    # Beside a conversation, a `prompt` is the system's, or repeats the first turn.
    sure = sure and not (column == "prompt" and not chosen and cells.others.get("messages"))
    if sure and isinstance(value, str) and not value.startswith("[{"):
        for name in ("messages", "conversations", "conversation"):
            if isinstance(cells.others.get(name), list):
                del cells.others[name]
        return Chat([Turn(value)])
    if not sure and (not chosen or column in _SHAPES):
        fields = {**cells.others, column: value}
        # Langfuse is known by this key, which may have been taken as the id.
        if cells.columns.get("id") == "trace_id":
            fields["trace_id"] = cells.known["id"]
        if chat := _find_chat(fields):
            cells.others = fields
            return chat
        if str(cells.others.get("role") or "user").lower() not in ("user", "human"):
            raise Invalid(Notice("it is not a user's turn"))
    chat = _messages(_decoded(value), {})
    if chat and chat.turns:
        return chat
    if value is None:
        raise Invalid(Notice("the question is missing"))
    is_question = sure or chosen or plain_name(column) in LIKELY_NAMES or _is_prose(value)
    if value == [] or not is_question:
        raise Invalid(Notice("it has no user turn with text"))
    return Chat([Turn(text_of(value, "question"))])


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and not value.startswith(("[", "{"))


def _find_chat(fields: Fields) -> Chat | None:
    """The row's user turns, if it has a known shape. The conversation is taken out of `fields`."""
    for key, shape in _SHAPES.items():
        if fields.get(key) and (chat := shape(_decoded(fields[key]), fields)):
            for used in (key, "messages", "history", "input", "current_node"):
                fields.pop(used, None)
            if not chat.turns:
                raise Invalid(Notice("the conversation has no user turn with text"))
            return chat
    return None


def _decoded(value: Any) -> Any:
    """Tables and some exports hold JSON in a string."""
    if isinstance(value, str) and value.startswith(("[", "{", '"')):
        decoded = decode(value)
        if decoded is None and value.startswith("[{'") and len(value) < _MAX_LITERAL_CHARACTERS:
            # pandas writes a list into a cell as Python prints it.
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                decoded = decode(json.dumps(ast.literal_eval(value)))
        return value if decoded is None else decoded
    return value


def _messages(value: Any, fields: Fields) -> Chat | None:
    """OpenAI's `messages`, ShareGPT's `conversations`, and WildChat's `conversation`."""
    if not isinstance(value, list) or not any(map(_role, value)):
        return None
    turns = []
    for message in value:
        if _role(message) not in _USERS:
            continue
        text = _text(message.get("content") or message.get("value") or message.get("text"))
        if text.strip():
            metadata = {key: message[key] for key in _TURN_METADATA if message.get(key)}
            turns.append(Turn(text, metadata))
    return Chat(turns)


def _role(message: Any) -> str:
    if not isinstance(message, dict):
        return ""
    role = (
        message.get("role") or message.get("from") or as_object(message.get("author")).get("role")
    )
    return fold(role).strip() if isinstance(role, str) else ""


def _text(content: Any) -> str:
    """A message's words, without its images and files."""
    if isinstance(content, dict):
        if "parts" in content:
            return _text(content["parts"])
        kind = content.get("type") or content.get("content_type")
        wanted = isinstance(kind, str | None) and kind in _TEXT_PARTS
        return _text(content.get("text")) if wanted else ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    return content if isinstance(content, str) else ""


def _request(value: Any, fields: Fields) -> Chat | None:
    """A batch file's `body`, or the request that a proxy such as LiteLLM logged."""
    if not isinstance(value, dict):
        return _messages(value, fields)
    if str(fields.get("url")).endswith(("/embeddings", "/moderations")):
        raise Invalid(Notice("it is not a request for a chat or a completion"))
    if isinstance(value.get("model"), str):
        fields.setdefault("model", value["model"])
    said = next((value[key] for key in _REQUEST_TEXT if value.get(key)), None)
    if isinstance(said, str):
        return Chat([Turn(said)])
    return _messages(said, fields)


def _input(value: Any, fields: Fields) -> Chat | None:
    """Langfuse's `input`: plain text, or any of the above as JSON."""
    if "trace_id" not in fields and "traceId" not in fields:
        return _request(value, fields)
    if fields.get("type") not in (None, "", "GENERATION"):
        raise Invalid(Notice("it is a step of a trace, not a model call"))
    return Chat([Turn(value)]) if isinstance(value, str) else _request(value, fields)


def _alpaca(value: Any, fields: Fields) -> Chat | None:
    if not isinstance(fields["instruction"], str):
        return None
    history = _decoded(fields.get("history"))
    pairs = history if isinstance(history, list) else []
    # Each pair is what the user said, and the reply.
    said = [_text(pair[:1]) for pair in pairs if isinstance(pair, list)]
    earlier = [Turn(text) for text in said if text]
    extra = _text(fields.get("input") or fields.pop("context", ""))
    query = "\n".join(filter(None, [fields["instruction"], extra]))
    return Chat([*earlier, Turn(query)], main=len(earlier))


def _turns(value: Any, fields: Fields) -> Chat | None:
    """FastChat's and Arena-Hard's list of what the user says."""
    if not isinstance(value, list):
        return None
    said = (_text(turn.get("content") if isinstance(turn, dict) else turn) for turn in value)
    return _messages(value, fields) or Chat([Turn(text) for text in said if text.strip()])


def _chatgpt(value: Any, fields: Fields) -> Chat | None:
    if not isinstance(value, dict) or "current_node" not in fields:
        return None
    messages = [
        as_object(node.get("message"))
        for node in branch_of(value, fields["current_node"], "parent")
    ]
    hidden = "is_visually_hidden_from_conversation"
    shown = [message for message in messages if not as_object(message.get("metadata")).get(hidden)]
    return _messages(shown, fields) or Chat([])


def _open_webui(value: Any, fields: Fields) -> Chat | None:
    history = as_object(as_object(value).get("history", value))
    if not isinstance(history.get("messages"), dict):
        return _request(value, fields) if isinstance(value, dict) else None
    branch = branch_of(history["messages"], history.get("currentId"), "parentId")
    return _messages(branch, fields) or Chat([])


# A shape that carries a stale or empty copy of another's key comes before it.
_SHAPES: dict[str, Callable[[Any, Fields], Chat | None]] = {
    "mapping": _chatgpt,
    "chat": _open_webui,
    "instruction": _alpaca,
    "history": _open_webui,
    "proxy_server_request": _request,
    "messages": _messages,
    "conversations": _messages,
    "conversation": _messages,
    "turns": _turns,
    "body": _request,
    "request": _request,
    "input": _input,
}
