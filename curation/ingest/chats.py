"""Finding what the user said in a row of a chat log."""

import ast
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from benchwright.notices import Notice
from benchwright.text import fold
from curation.readers import Invalid
from curation.readers.json_rows import decode

Fields = dict[str, Any]

_MAX_LITERAL_CHARACTERS = 200_000
_USERS = {"user", "human", "prompter", "用户"}
_SYSTEMS = {"system", "developer"}
_TEXT_PARTS = {None, "text", "input_text", "audio_transcription"}
_TURN_METADATA = ("language", "timestamp", "create_time")
_REQUEST_TEXT = ("messages", "input", "prompt", "question", "query")


@dataclass(slots=True)
class Turn:
    text: str
    metadata: Fields = field(default_factory=dict)


@dataclass(slots=True)
class Chat:
    turns: list[Turn]
    # The turn that is the query, when only one is taken.
    main: int = 0
    has_system_prompt: bool = False


def find_chat(fields: Fields) -> Chat | None:
    """The row's user turns, if it has a known shape. The conversation is taken out of `fields`."""
    for key, shape in _SHAPES.items():
        if fields.get(key) and (chat := shape(_decoded(fields[key]), fields)):
            for used in (key, "messages", "history", "input", "current_node"):
                fields.pop(used, None)
            if not chat.turns:
                raise Invalid(Notice("the conversation has no user turn with text"))
            return chat
    return None


def chat_of(value: Any) -> Chat | None:
    """A cell that holds a list of messages, as such or as JSON."""
    return _messages(_decoded(value), {})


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
    return Chat(turns, has_system_prompt=any(_role(each) in _SYSTEMS for each in value))


def _role(message: Any) -> str:
    if not isinstance(message, dict):
        return ""
    role = message.get("role") or message.get("from") or _object(message.get("author")).get("role")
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
        _object(node.get("message")) for node in _branch(value, fields["current_node"], "parent")
    ]
    hidden = "is_visually_hidden_from_conversation"
    shown = [message for message in messages if not _object(message.get("metadata")).get(hidden)]
    return _messages(shown, fields) or Chat([])


def _open_webui(value: Any, fields: Fields) -> Chat | None:
    history = _object(_object(value).get("history", value))
    if not isinstance(history.get("messages"), dict):
        return _request(value, fields) if isinstance(value, dict) else None
    branch = _branch(history["messages"], history.get("currentId"), "parentId")
    return _messages(branch, fields) or Chat([])


def _branch(nodes: Fields, last: Any, parent: str) -> list[Fields]:
    """From the root to the last node shown. Other branches are edits that the user left behind."""
    branch: dict[str, Fields] = {}
    node_id = last or next(reversed(nodes), None)
    while isinstance(node_id, str) and node_id in nodes and node_id not in branch:
        branch[node_id] = _object(nodes[node_id])
        node_id = branch[node_id].get(parent)
    return list(reversed(branch.values()))


def _object(value: Any) -> Fields:
    return value if isinstance(value, dict) else {}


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
CHAT_COLUMNS = list(_SHAPES)
