"""A model on a server, and the request that asks it one thing."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from benchwright.errors import Refused
from benchwright.llm.presets import Preset
from benchwright.llm.replies import ChatRequest, estimate_tokens

CAP_FIELDS = ("max_tokens", "max_completion_tokens")

_CONTEXT = re.compile(r"maximum context length (?:is|of) (\d{1,9})")
_PROMPT_SIZE = re.compile(r"(at least )?(\d{1,9}) (?:input tokens|in the messages|of text input)")
_CAP_NAMED = re.compile(r"max_(completion_)?tokens|output tokens")
_TOO_LARGE = re.compile(r"too large|greater than max|exceed|maximum context length")
# As in "at most 16384", "[1, 8192]" and "100000 > 64000, which is the maximum".
_STATED_LIMIT = re.compile(r"(?:at most |\[1, ?|\d > (?=\d+, which))(\d{1,9})")
_SMALLEST_GUESS = 16


def cap_in(request: dict[str, Any]) -> int | None:
    for name in CAP_FIELDS:
        if isinstance(request.get(name), int):
            return int(request[name])
    return None


def lower_cap(cap: int | None, prompt: str, complaint: str) -> int | None:
    """The cap to try next, or None if no lower one would help. `complaint` is in lower case."""
    if cap is None:
        return None
    context = _CONTEXT.search(complaint)
    prompt_size = _PROMPT_SIZE.search(complaint)
    if context and prompt_size and not prompt_size[1]:
        return _if_lower(int(context[1]) - int(prompt_size[2]), cap)
    if not _CAP_NAMED.search(complaint):
        return None
    limit = _STATED_LIMIT.search(complaint)
    if limit:
        return _if_lower(int(limit[1]), cap)
    if not _TOO_LARGE.search(complaint):
        return None
    guess = cap // 2
    if context and prompt_size:
        # vLLM stops counting once the prompt does not fit, and says "at least". So leave a margin.
        likely_size = max(int(prompt_size[2]), estimate_tokens(prompt)) * 5 // 4 + 32
        guess = max(guess, int(context[1]) - likely_size)
    if guess < _SMALLEST_GUESS:
        return None
    return _if_lower(guess, cap)


def _if_lower(new_cap: int, cap: int) -> int | None:
    return new_cap if 0 < new_cap < cap else None


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str
    remote_name: str
    key_env: str
    preset: Preset
    max_tokens: int
    context: int | None
    temperature: float
    stream: bool
    extra_body: dict[str, Any]
    concurrency: int
    rate_limit: int | None
    deadline: float
    retries: int

    def key(self) -> str:
        key = os.environ.get(self.key_env, "").strip() if self.key_env else ""
        variable = f"The key of {self.name} is read from {self.key_env}"
        if self.key_env and not key:
            raise Refused(f"{variable}, which is not set in this process's environment.")
        if not (key.isascii() and key.isprintable()):
            raise Refused(f"{variable}, which holds characters that no key has.")
        return key


@dataclass
class RequestBuilder:
    """Builds requests. Some models of a provider refuse what its others take; it learns which."""

    endpoint: Endpoint
    _changes: dict[str, Any] = field(default_factory=dict)

    def body(self, request: ChatRequest, lowered_cap: int | None = None) -> dict[str, Any]:
        endpoint = self.endpoint
        preset = self.endpoint.preset
        temperature = endpoint.temperature if request.temperature is None else request.temperature
        body = {
            "model": endpoint.remote_name,
            "messages": request.messages.as_dicts(),
            preset.cap_field: endpoint.max_tokens,
            "temperature": min(temperature, preset.highest_temperature),
        }
        if preset.greedy_switch and not temperature:
            body.update(temperature=0.01, do_sample=False)
        if endpoint.stream:
            body.update(stream=True, stream_options={"include_usage": True})
        body.update(endpoint.extra_body | self._changes)
        for name in CAP_FIELDS:
            if lowered_cap and body.get(name):
                body[name] = lowered_cap
        return {name: value for name, value in body.items() if value is not None}

    def learn(self, sent: dict[str, Any], complaint: str) -> bool:
        """Whether the server's complaint, in lower case, names a field to send otherwise."""
        cap = self.endpoint.max_tokens
        if "max_tokens" in sent and "max_completion_tokens" in complaint and "support" in complaint:
            self._changes.update(max_tokens=None, max_completion_tokens=cap)
        elif "temperature" in sent and "temperature" in complaint:
            self._changes.update(temperature=None)
        elif "stream_options" in sent and "stream_options" in complaint:
            self._changes.update(stream_options=None)
        elif "enable_thinking" not in sent and "enable_thinking" in complaint:
            self._changes.update(enable_thinking=False)
        else:
            return False
        return True
