"""The layouts in which services, proxies and tracing tools log a conversation.

Each reader takes the value under its key and the row's other fields, and gives None if the value
is something else. It takes what it has used out of the fields, so that the rest is metadata.
"""

import re
from collections.abc import Callable
from typing import Any

from benchwright.items.history import SYSTEM, USER
from benchwright.notices import Notice
from curation.ingest.chats.chat import Chat, Fields
from curation.ingest.chats.messages import (
    LoggedMessage,
    as_object,
    read_messages,
    read_pairs,
    text_in,
)
from curation.ingest.chats.telemetry import attributes_in, take_flat_messages
from curation.readers import Invalid
from curation.readers.json_rows import decode
from curation.readers.literals import structure_of

# Where a request has the conversation or the question, likeliest first.
_ASKED = (
    *("messages", "contents", "input", "prompt", "question", "query", "user_input", "user_message"),
    *("message", "text", "prompts"),
)
_SYSTEM_KEYS = (
    *("system", "system_prompt", "systemInstruction", "system_instruction"),
    "gen_ai.system_instructions",
)
_TOOL_KEYS = ("tools", "functions", "gen_ai.tool.definitions")
_OTEL_MESSAGES = "gen_ai.input.messages"
# The keys that say what a call was for, in LiteLLM, OpenTelemetry and a batch file.
_CALL_TYPE_KEYS = ("call_type", "gen_ai.operation.name", "url")
_NOT_A_CHAT = re.compile(
    r"embed|moderation|image_(?:gen|edit|var)|/images/|transcription|speech|/audio/|rerank|video_"
    r"|execute_tool|call_mcp_tool|retrieval"
)
_HISTORY_ELSEWHERE = Notice(
    "Some requests name an earlier response in place of their history, so the file lacks it. "
    "`screen` finds those that do not stand alone"
)


def find_chat(fields: Fields) -> Chat | None:
    """The row's conversation, if it has a known shape. Raises `Invalid`."""
    keys = {key.lower(): key for key in fields}
    for name, reader in _READERS.items():
        key = keys.get(name, "")
        chat = reader(decoded(fields[key]), fields) if key and fields[key] else None
        if chat is None:
            continue
        _require_chat_call(fields)
        for used in (key, "messages", "input", "current_node"):
            fields.pop(used, None)
        if not chat.turns:
            raise Invalid(Notice("the conversation has no user turn with text"))
        add_settings(chat, fields)
        return chat
    return None


def chat_of(value: Any) -> Chat | None:
    """A cell that holds a list of messages, as such or as JSON."""
    return _conversation(decoded(value), {})


def add_settings(chat: Chat, fields: Fields) -> None:
    """Move the system prompt and the tools, which may stand beside the messages, to the chat."""
    prompts = [text_in(decoded_parts(fields.pop(key))) for key in _SYSTEM_KEYS if key in fields]
    for prompt in prompts:
        if prompt.strip() and not any(each["content"] == prompt for each in chat.messages):
            chat.put_first([LoggedMessage(SYSTEM, prompt)])
    if fields.get("previous_response_id"):
        chat.notes = [*chat.notes, _HISTORY_ELSEWHERE]
    # Gemini's SDK keeps them among its other settings.
    config = dict(as_object(fields.get("config")))
    if config:
        add_settings(chat, config)
        fields["config"] = config
    for key in _TOOL_KEYS:
        tools = decoded(fields.get(key))
        if isinstance(tools, list):
            del fields[key]
            chat.tools = [*chat.tools, *(name for tool in tools for name in _tool_names(tool))]


def decoded(value: Any) -> Any:
    """Tables and some exports hold JSON in a string, and pandas a list as Python prints it."""
    if not isinstance(value, str):
        return value
    if value.startswith('"'):
        inner = decode(value)
        return value if inner is None else structure_of(inner)
    return structure_of(value)


def decoded_parts(value: Any) -> Any:
    """As `decoded`, but a text that only looks like JSON stays as it is."""
    parts = decoded(value)
    return parts if text_in(parts) else value


def _require_chat_call(fields: Fields) -> None:
    for key in _CALL_TYPE_KEYS:
        call_type = str(fields.get(key))
        # A page's address may be under `url` too.
        is_named = key != "url" or "/v1/" in call_type
        if is_named and _NOT_A_CHAT.search(call_type):
            raise _not_a_chat(call_type)


def _not_a_chat(call_type: object) -> Invalid:
    reason = Notice(
        "it is not a chat, but a call of the type “%(type)s”", type=str(call_type)[-60:]
    )
    return Invalid(reason)


def _tool_names(tool: Any) -> list[str]:
    fields = as_object(tool)
    declared = fields.get("functionDeclarations") or fields.get("function_declarations")
    if isinstance(declared, list):
        return [name for each in declared for name in _tool_names(each)]
    name = as_object(fields.get("function")).get("name") or fields.get("name") or fields.get("type")
    return [str(name or next(iter(fields), tool))]


def _conversation(value: Any, fields: Fields) -> Chat | None:
    """OpenAI's `messages`, ShareGPT's `conversations`, Gemini's `contents`, and the like."""
    messages = read_messages(value)
    return None if messages is None else Chat.of(messages)


def _claude(value: Any, fields: Fields) -> Chat | None:
    chat = _conversation(value, fields)
    if chat and isinstance(fields.get("uuid"), str):
        chat.source_id = fields.pop("uuid")
    return chat


def _call(value: Any, fields: Fields) -> Chat | None:
    """What one call to a model was given: its messages, or a request that has them."""
    if not isinstance(value, dict):
        messages = read_messages(value)
        return None if messages is None else Chat.of(messages, is_request=True)
    _require_chat_call(fields)
    if value.keys() == {"args", "kwargs"}:
        return _observed(value, fields)
    for key in ("model", "user", "metadata"):
        if value.get(key):
            fields.setdefault(key, value[key])
    asked = next((value[key] for key in _ASKED if value.get(key)), None)
    chat = _question(asked) or _call(asked, fields)
    if chat:
        earlier = value.get("chat_history") or value.get("history")
        chat.put_first(read_messages(earlier) or read_pairs(earlier) or [])
        # The Responses API calls its system prompt `instructions`.
        add_settings(chat, {"system": value.get("instructions"), **value})
    return chat


def _question(value: Any) -> Chat | None:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str):
        return None
    return Chat.of([LoggedMessage(USER, value)])


def _observed(value: Fields, fields: Fields) -> Chat | None:
    """The arguments of a function, as Langfuse's `@observe` logs them."""
    arguments = value["args"] if isinstance(value["args"], list) else []
    for argument in [value["kwargs"], *arguments]:
        if chat := _call(argument, fields):
            return chat
    texts = [each for each in [*arguments, *as_object(value["kwargs"]).values()] if _question(each)]
    return _question(texts[0]) if len(texts) == 1 else None


def _input(value: Any, fields: Fields) -> Chat | None:
    """A request's `input`, or that of a trace or an observation in Langfuse."""
    is_observation = "trace_id" in fields or "traceId" in fields
    if is_observation and fields.get("type") not in (None, "", "GENERATION"):
        raise _not_a_chat(fields["type"])
    if fields.get("type") == "EMBEDDING" or "embedding" in str(fields.get("model")).lower():
        raise _not_a_chat("embedding")
    is_traced = is_observation or "sessionId" in fields or "userId" in fields
    if isinstance(value, str):
        is_request = "instructions" in fields or "previous_response_id" in fields
        chat = _question(value) if is_traced or is_request else None
    else:
        # Outside a trace, a list under `input` may be a finished conversation.
        chat = None if is_traced else _conversation(value, fields)
        chat = chat or _call(value, fields)
    if chat and "instructions" in fields:
        add_settings(chat, {"system": fields.pop("instructions")})
    return chat


def _langsmith(value: Any, fields: Fields) -> Chat | None:
    run_type = str(fields.get("run_type") or "llm").lower()
    # A trace's own run has what the user asked. The chains inside it have what the program made.
    is_whole_trace = run_type == "chain" and not fields.get("parent_run_id")
    if run_type != "llm" and not is_whole_trace:
        raise _not_a_chat(run_type)
    chat = _call(value, fields)
    extra = as_object(decoded(fields.get("extra")))
    # A copy, as the row's own values may be read again.
    parameters = dict(as_object(extra.get("invocation_params")))
    if chat and parameters:
        add_settings(chat, parameters)
        fields["extra"] = extra | {"invocation_params": parameters}
    return chat


def _span(value: Any, fields: Fields) -> Chat | None:
    """An OpenTelemetry span. Its attributes become fields of the row."""
    attributes = attributes_in(value)
    if not any(key.startswith(("gen_ai.", "llm.")) for key in attributes):
        return None
    flat = take_flat_messages(attributes)
    fields.update(attributes)
    _require_chat_call(fields)
    return _call(decoded(fields.pop(_OTEL_MESSAGES, flat)), fields) or Chat([])


def _alpaca(value: Any, fields: Fields) -> Chat | None:
    instruction = fields.get("instruction")
    if not isinstance(instruction, str):
        return None
    earlier = read_pairs(decoded(fields.pop("history", None))) or []
    extra = text_in(fields.get("input") or fields.pop("context", ""))
    asked = LoggedMessage(USER, "\n".join(filter(None, [instruction, extra])))
    return Chat.of([*earlier, asked])


def _turns(value: Any, fields: Fields) -> Chat | None:
    """FastChat's and Arena-Hard's list of what the user says."""
    if not isinstance(value, list):
        return None
    if chat := _conversation(value, fields):
        return chat
    said = (text_in(turn.get("content") if isinstance(turn, dict) else turn) for turn in value)
    chat = Chat.of([LoggedMessage(USER, text) for text in said if text.strip()])
    # The later turns refer to replies that the file does not have.
    chat.is_request = False
    chat.main = 0
    return chat


def _chatgpt(value: Any, fields: Fields) -> Chat | None:
    if not isinstance(value, dict) or "current_node" not in fields:
        return None
    nodes = branch_of(value, fields["current_node"], "parent")
    messages = [as_object(node.get("message")) for node in nodes]
    hidden = "is_visually_hidden_from_conversation"
    shown = [each for each in messages if not as_object(each.get("metadata")).get(hidden)]
    return _conversation(shown, fields) or Chat([])


def _open_webui(value: Any, fields: Fields) -> Chat | None:
    history = as_object(as_object(value).get("history", value))
    if not isinstance(history.get("messages"), dict):
        # With no tree, it is a finished conversation or else a request.
        return _conversation(history.get("messages"), fields) or _call(as_object(value), fields)
    branch = branch_of(history["messages"], history.get("currentId"), "parentId")
    return _conversation(branch, fields) or Chat([])


def branch_of(nodes: Fields, last: Any, parent: str) -> list[Fields]:
    """From the root to the last node shown. Other branches are edits that the user left behind."""
    branch: dict[str, Fields] = {}
    node_id = last or next(reversed(nodes), None)
    while isinstance(node_id, str) and node_id in nodes and node_id not in branch:
        branch[node_id] = as_object(nodes[node_id])
        node_id = branch[node_id].get(parent)
    return list(reversed(branch.values()))


# A shape that carries a stale or empty copy of another's key comes before it.
_READERS: dict[str, Callable[[Any, Fields], Chat | None]] = {
    "mapping": _chatgpt,
    "chat": _open_webui,
    "instruction": _alpaca,
    "history": _open_webui,
    "proxy_server_request": _call,
    "messages": _conversation,
    "conversations": _conversation,
    "conversation": _conversation,
    "turns": _turns,
    "body": _call,
    "request": _call,
    "input": _input,
    "chat_messages": _claude,
    "contents": _conversation,
    "inputs": _langsmith,
    _OTEL_MESSAGES: _call,
    f"attributes.{_OTEL_MESSAGES}": _call,
    "attributes": _span,
    "conversation_input": _conversation,
}
CHAT_COLUMNS = list(_READERS)
