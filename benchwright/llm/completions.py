"""Reading a chat completion, whole or streamed. A status of 200 does not prove an answer."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from benchwright.llm.faults import Fault, Kind, classify
from benchwright.llm.presets import Preset
from benchwright.llm.replies import Reply, Status, estimate_tokens, written
from benchwright.text import storable

_FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
_FILTERED = {"content_filter", "sensitive"}
_INTERRUPTED = {"network_error", "insufficient_system_resource", "abort", "error"}


@dataclass
class _Completion:
    parts: dict[str, list[str]] = field(
        default_factory=lambda: {"content": [], "reasoning": [], "refusal": []}
    )
    finish: str = ""
    usage: dict[str, Any] = field(default_factory=dict)

    def add(self, chunk: Any, key: str) -> None:
        self.usage = dict(chunk.get("usage") or self.usage)
        # A stream's last chunk has the usage, and no choices.
        choices = chunk.get("choices") if key == "delta" else [chunk["choices"][0]]
        for choice in (choices or [])[:1]:
            message = (choice.get(key) or {}) if key == "delta" else choice[key]
            message["reasoning"] = message.get("reasoning_content") or message.get("reasoning")
            for name, parts in self.parts.items():
                parts.append(_text(message.get(name)))
            self.finish = storable(str(choice.get("finish_reason") or self.finish))[:60]

    def text(self, name: str) -> str:
        return storable("".join(self.parts[name]))


def read_completion(body: bytes, *, prompt: str, cap: int, preset: Preset) -> Reply:
    """Raises a `Fault` where another try may do better."""
    try:
        completion = _parse(body, preset)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Fault(Kind.BROKEN, "The server's reply is not a chat completion") from None
    finish = completion.finish
    read, made = (
        _count(completion.usage.get(f"{side}_tokens")) for side in ("prompt", "completion")
    )
    if finish in _INTERRUPTED:
        raise Fault(Kind.BROKEN, f"The server broke off with “{finish}”", usage=(read, made))
    # Some servers give no reason at all.
    cut = finish == "length" or (not finish and made >= cap)
    text, reasoning = completion.text("content"), completion.text("reasoning")
    reply = written(text, cut_at=cap if cut else None, reasoning=reasoning, prompt=prompt)
    if finish in _FILTERED:
        reply = replace(reply, status=Status.FILTERED, reason=f"The server ended it as “{finish}”.")
    elif refusal := completion.text("refusal"):
        reply = replace(reply, status=Status.FILTERED, reason=f"Refused: {refusal}")
    elif finish not in {*_FINISHED, "length"}:
        reply = replace(reply, status=Status.FAILED, reason=f"The reply ended with “{finish}”.")
    return replace(
        reply,
        input_tokens=read or estimate_tokens(prompt),
        output_tokens=made or estimate_tokens(text + reasoning),
    )


def _parse(body: bytes, preset: Preset) -> _Completion:
    # By the body, as some servers stream when they were not asked to, and some the reverse.
    streamed = not body.lstrip().startswith(b"{")
    lines = [line[5:].strip() for line in body.splitlines() if line.startswith(b"data:")]
    completion = _Completion()
    for data in lines if streamed else [body]:
        if data not in (b"", b"[DONE]"):
            chunk = json.loads(data.decode(errors="replace"))
            if chunk.get("error"):
                raise classify(200, data, {}, preset)
            completion.add(chunk, "delta" if streamed else "message")
    if streamed and not lines:
        raise ValueError
    if streamed and not completion.finish and b"[DONE]" not in lines:
        raise Fault(Kind.BROKEN, "The stream ended before the reply did")
    return completion


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    if content is None or isinstance(content, str):
        return content or ""
    raise TypeError


def _count(reported: Any) -> int:
    return reported if type(reported) is int and 0 < reported < 2**28 else 0
