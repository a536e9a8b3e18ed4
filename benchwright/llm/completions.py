"""Reading a chat completion, whole or streamed. A status of 200 does not prove an answer."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from benchwright.items.messages import Messages
from benchwright.llm.faults import Fault, FaultKind, Usage, classify
from benchwright.llm.presets import Preset
from benchwright.llm.replies import Reply, Status, estimate_tokens, reply_from_text
from benchwright.notices import Notice, quoted
from benchwright.text import storable

_FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
_AT_THE_CAP = {"length", "max_tokens"}
_CONTEXT_FULL = "model_context_window_exceeded"
_FILTERED = {"content_filter", "sensitive", "refusal", "safety"}
_INTERRUPTED = {"network_error", "insufficient_system_resource", "abort", "error"}


@dataclass
class _Completion:
    parts: dict[str, list[str]] = field(
        default_factory=lambda: {"content": [], "reasoning": [], "refusal": []}
    )
    finish: str = ""
    usage: dict[str, Any] = field(default_factory=dict)

    def add(self, chunk: Any, key: str) -> None:
        """Add a whole reply, whose `key` is "message", or a stream's chunk, with "delta"."""
        self.usage = dict(chunk.get("usage") or self.usage)
        # A stream's last chunk has the usage, and no choices.
        choices = chunk.get("choices") if key == "delta" else [chunk["choices"][0]]
        for choice in (choices or [])[:1]:
            self.finish = storable(str(choice.get("finish_reason") or self.finish))[:60]
            message = choice.get(key)
            # Gemini sends no message if its filter or the cap left nothing to send.
            if message is None and (key == "delta" or self.ending not in _FINISHED):
                continue
            message["reasoning"] = message.get("reasoning_content") or message.get("reasoning")
            for name, parts in self.parts.items():
                parts.append(_text(message.get(name)))

    @property
    def ending(self) -> str:
        """The finish reason without its details, as in "content_filter: PROHIBITED_CONTENT"."""
        return self.finish.partition(":")[0].strip().lower()

    def text(self, name: str) -> str:
        return storable("".join(self.parts[name]))


def read_completion(body: bytes, *, messages: Messages, cap: int, preset: Preset) -> Reply:
    """Raises a `Fault` where another try may do better."""
    try:
        completion = _parse(body, preset, messages)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Fault(
            FaultKind.BROKEN, Notice("The server's reply is not a chat completion")
        ) from None
    finish = completion.finish
    ending = completion.ending
    input_tokens = _count(completion.usage.get("prompt_tokens"))
    output_tokens = _billed_output(completion.usage)
    if ending in _INTERRUPTED:
        label = Notice("The server broke off with “%(finish)s”", finish=finish)
        raise Fault(FaultKind.BROKEN, label, usage=Usage(input_tokens, output_tokens))
    # Some servers give no reason at all.
    filled_cap = _count(completion.usage.get("completion_tokens")) >= cap
    cut = ending in _AT_THE_CAP or (not ending and filled_cap)
    text = completion.text("content")
    reasoning = completion.text("reasoning")
    reply = reply_from_text(
        text, cut_at=cap if cut else None, reasoning=reasoning, prompt=messages.text
    )
    if ending in _FILTERED:
        reply = replace(
            reply,
            status=Status.FILTERED,
            reason=Notice("The server ended it as “%(finish)s”.", finish=finish),
        )
    elif refusal := completion.text("refusal"):
        reply = replace(
            reply,
            status=Status.FILTERED,
            reason=Notice("Refused: %(refusal)s", refusal=quoted(refusal)),
        )
    elif ending not in _FINISHED | _AT_THE_CAP:
        reply = replace(
            reply,
            status=Status.TOO_LONG if ending == _CONTEXT_FULL else Status.FAILED,
            reason=Notice("The reply ended with “%(finish)s”.", finish=finish),
        )
    return replace(
        reply,
        input_tokens=input_tokens or estimate_tokens(messages.text),
        output_tokens=output_tokens or estimate_tokens(text + reasoning),
    )


def _billed_output(usage: dict[str, Any]) -> int:
    """The answer's tokens and the thinking's, which is billed at the same price.

    OpenAI's `completion_tokens` includes the thinking. Gemini's does not, but its total does.
    """
    prompt = _count(usage.get("prompt_tokens"))
    completion = _count(usage.get("completion_tokens"))
    total = _count(usage.get("total_tokens"))
    if prompt and total > prompt + completion:
        return total - prompt
    details = usage.get("completion_tokens_details")
    thinking = _count(details.get("reasoning_tokens")) if isinstance(details, dict) else 0
    # With no total to go by: a count that is smaller than the thinking cannot include it.
    if not total and thinking > completion:
        return completion + thinking
    return completion


def _parse(body: bytes, preset: Preset, messages: Messages) -> _Completion:
    # By the body, as some servers stream when they were not asked to, and some the reverse.
    streamed = not body.lstrip().startswith(b"{")
    lines = [
        line.removeprefix(b"data:").strip()
        for line in body.splitlines()
        if line.startswith(b"data:")
    ]
    completion = _Completion()
    for data in lines if streamed else [body]:
        if data not in (b"", b"[DONE]"):
            chunk = json.loads(data.decode(errors="replace"))
            if chunk.get("error"):
                raise classify(200, data, {}, preset, messages)
            completion.add(chunk, "delta" if streamed else "message")
    if streamed and not lines:
        raise ValueError
    if streamed and not completion.finish and b"[DONE]" not in lines:
        raise Fault(FaultKind.BROKEN, Notice("The stream ended before the reply did"))
    return completion


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    if content is None or isinstance(content, str):
        return content or ""
    raise TypeError


def _count(reported: Any) -> int:
    return reported if type(reported) is int and 0 < reported < 2**28 else 0
