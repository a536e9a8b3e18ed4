"""A list of messages, as any of the chat APIs and tracing tools write it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from benchwright.items.history import ASSISTANT, SYSTEM, TOOL, TOOL_CALL, USER
from benchwright.text import fold
from curation.readers.json_rows import decode

# A speaker with any other name is the assistant.
_ROLES = {
    **dict.fromkeys(["user", "human", "prompter", "customer", "用户"], USER),
    **dict.fromkeys(["system", "developer", "系统"], SYSTEM),
    **dict.fromkeys(["tool", "function", "observation", "function_response", "ipython"], TOOL),
    **dict.fromkeys(["assistant", "ai"], ASSISTANT),
}
_CALLING_ROLES = {"function_call", "tool_call"}
_REASONING = re.compile(r"(?s)\A\s*<think>.*?</think>\s*")
_TURN_METADATA = ("language", "timestamp", "create_time", "created_at")

# The types of a message's parts. Gemini's have no type, and one key of that name.
_TEXTS = {"text", "input_text", "output_text", "audio_transcription", "code", "execution_output"}
_CALLS = {"tool_use", "tool_call", "tool-call", "function_call", "functionCall"}
_RESULTS = {
    *("tool_result", "tool-result", "tool_call_response", "function_call_output"),
    *("functionResponse", "function_response"),
}
_GEMINI_FILES = {"inlineData", "inline_data", "fileData", "file_data"}
_GEMINI_PARTS = {*_CALLS, *_RESULTS, *_GEMINI_FILES}
# By a word in the part's type: what stands for it in a message that has no text.
_ATTACHMENTS = {
    "image": "[IMAGE]",
    "audio": "[AUDIO]",
    **dict.fromkeys(["file", "document", "video", "blob", "uri", "inline", "media"], "[FILE]"),
}


@dataclass(slots=True)
class LoggedMessage:
    role: str
    text: str
    # A placeholder, if it had an image, a file or audio.
    attachment: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def content(self) -> str:
        return self.text if self.text.strip() else self.attachment


@dataclass(slots=True)
class _Parts:
    texts: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    attachment: str = ""

    def read(self, content: Any) -> None:
        if isinstance(content, str):
            self.texts.append(content)
        elif isinstance(content, list):
            for part in content:
                self.read(part)
        elif isinstance(content, dict):
            self._read_part(content)

    def _read_part(self, part: dict[str, Any]) -> None:
        if "parts" in part:
            self.read(part["parts"])
            return
        kind = part.get("type") or part.get("content_type")
        if not isinstance(kind, str):
            kind = next((key for key in part if key in _GEMINI_PARTS and part[key]), "text")
        details = as_object(part.get(kind)) or part
        if kind in _TEXTS:
            if not part.get("thought"):
                self.read(part.get("text") or part.get("content"))
        elif kind in _CALLS:
            self.calls.append(_call(details))
        elif kind in _RESULTS:
            self._read_result(_first_of(details, "content", "response", "output", "result"))
        else:
            # Anything else, such as a model's reasoning, is not sent to it again.
            placeholders = (text for word, text in _ATTACHMENTS.items() if word in kind)
            self.attachment = next(placeholders, self.attachment)

    def _read_result(self, result: Any) -> None:
        inner = _Parts()
        if isinstance(result, list) and all("type" in as_object(part) for part in result):
            inner.read(result)
        self.attachment = self.attachment or inner.attachment
        self.results.append(_as_text(inner.text or inner.attachment or result))

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.texts))


def read_messages(value: Any) -> list[LoggedMessage] | None:
    """None unless it is a list of messages. Those with nothing in them are left out."""
    if not isinstance(value, list):
        return None
    # LangChain logs a batch of conversations, which has one.
    if len(value) == 1 and isinstance(value[0], list) and as_object(next(iter(value[0]), None)):
        value = value[0]
    entries = [_unwrapped(entry) for entry in value]
    speakers = [_speaker(entry) for entry in entries]
    if not any(speakers):
        return None
    messages = []
    for entry, speaker in zip(entries, speakers, strict=True):
        if speaker:
            messages += _read_message(entry, speaker)
    return [each for each in messages if each.content]


def read_pairs(value: Any) -> list[LoggedMessage] | None:
    """A list of pairs, each with what the user said and the reply, as Alpaca's `history` is."""
    if not isinstance(value, list) or not all(isinstance(pair, list) for pair in value):
        return None
    messages = [
        LoggedMessage(role, text_in(said))
        for pair in value
        for role, said in zip((USER, ASSISTANT), pair, strict=False)
    ]
    return [each for each in messages if each.content]


def text_in(content: Any) -> str:
    """The words of a message's content, without its images, files and tool calls."""
    parts = _Parts()
    parts.read(content)
    return parts.text


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _unwrapped(entry: Any) -> dict[str, Any]:
    """LangChain has three forms of its own for a message."""
    if isinstance(entry, list) and len(entry) == 2 and str(entry[0]) in _ROLES:
        return {"role": entry[0], "content": entry[1]}
    fields = as_object(entry)
    path = fields.get("id")
    if "lc" in fields and isinstance(path, list) and path:
        class_name = str(path[-1]).removesuffix("Chunk").removesuffix("Message")
        return {"role": class_name, **as_object(fields.get("kwargs"))}
    if "content" in as_object(fields.get("data")):
        return {"type": fields.get("type"), **fields["data"]}
    return fields


def _speaker(entry: dict[str, Any]) -> str:
    """Its name in the log. Empty for an entry that is no message."""
    name = _first_of(entry, "role", "from", "sender") or as_object(entry.get("author")).get("role")
    if isinstance(name, str):
        return fold(name).strip()
    kind = str(entry.get("type"))
    if kind in _ROLES:
        return kind
    if kind in _CALLS | _RESULTS:
        return ASSISTANT
    # Gemini lets a user's turn go without a role.
    return USER if "parts" in entry else ""


def _read_message(entry: dict[str, Any], speaker: str) -> list[LoggedMessage]:
    """Tools' results come first, as messages of their own: some APIs put them in a user's turn."""
    parts = _Parts()
    if str(entry.get("type")) in _CALLS | _RESULTS:
        parts.read(entry)
    else:
        parts.read(_first_of(entry, "content", "value", "parts"))
        if not (parts.text or parts.calls or parts.results):
            parts.read(entry.get("text"))
    calls = entry.get("tool_calls") or [entry.get("function_call")]
    if isinstance(calls, list) and not parts.calls:
        parts.calls = [_call(call) for call in calls if isinstance(call, dict)]
    metadata = as_object(entry.get("metadata"))
    if _first_of(entry, "images", "files", "attachments") or metadata.get("attachments"):
        parts.attachment = parts.attachment or _ATTACHMENTS["file"]

    role = _ROLES.get(speaker, ASSISTANT)
    text = f"{TOOL_CALL} {_as_text(parts.text)}" if speaker in _CALLING_ROLES else parts.text
    if role == TOOL:
        text = _as_text(text or as_object(entry.get("content")) or None)
    elif role == ASSISTANT:
        text = _REASONING.sub("", text)
    own = LoggedMessage(role, "\n".join(filter(None, [text, *parts.calls])), parts.attachment)
    if role == USER:
        own.metadata = {key: entry[key] for key in _TURN_METADATA if entry.get(key)}
    results = [LoggedMessage(TOOL, result, parts.attachment) for result in parts.results]
    return [*results, own] if own.text.strip() or not results else results


def _call(call: dict[str, Any]) -> str:
    function = as_object(call.get("function")) or call
    name = _as_text(_first_of(function, "name", "toolName"))
    arguments = _as_text(_first_of(function, "arguments", "args", "input"))
    return f"{TOOL_CALL} {name}({arguments})"


def _first_of(fields: dict[str, Any], *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key)), None)


def _as_text(value: Any) -> str:
    # JSON often has its Chinese as escapes, in which neither people nor redaction find anything.
    if isinstance(value, str) and "\\u" in value:
        value = decode(value) or value
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
