"""A model on a server: its settings, its request bodies, and how to adapt a rejected one."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from benchwright.errors import Refused
from benchwright.llm.presets import Preset
from benchwright.llm.replies import ChatRequest, estimate_tokens
from benchwright.notices import Notice

CAP_FIELDS = ("max_tokens", "max_completion_tokens")

# What servers say when the output cap is too large for the model, or for the prompt.
_CONTEXT = re.compile(r"maximum context length (?:is|of) (?P<tokens>\d{1,9})")
_PROMPT_SIZE = re.compile(
    r"(?P<at_least>at least )?(?P<tokens>\d{1,9}) (?:input tokens|in the messages|of text input)"
)
_CAP_NAMED = re.compile(r"max_(completion_)?tokens|output tokens")
_TOO_LARGE = re.compile(r"too large|greater than max|exceed|maximum context length")
# As in "at most 16384", "[1, 8192]" and "100000 > 64000, which is the maximum".
_STATED_LIMIT = re.compile(r"(?:at most |\[1, ?|\d > (?=\d+, which))(?P<tokens>\d{1,9})")
_SMALLEST_GUESS = 16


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
        """The API key, from the environment. Raises `Refused` if it is missing or malformed."""
        key = os.environ.get(self.key_env, "").strip() if self.key_env else ""
        variable = Notice(
            "The key of %(name)s is read from %(variable)s", name=self.name, variable=self.key_env
        )
        if self.key_env and not key:
            raise Refused(
                Notice(
                    "%(source)s, which is not set in this process's environment.", source=variable
                )
            )
        if not (key.isascii() and key.isprintable()):
            raise Refused(
                Notice("%(source)s, which holds characters that no key has.", source=variable)
            )
        return key


@dataclass
class RequestBuilder:
    """Builds request bodies, and learns from errors which fields this model does not take."""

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

    def learn(self, sent: dict[str, Any], error_message: str) -> bool:
        """Adapt later bodies to an error, in lower case. False if it names no known field."""
        cap = self.endpoint.max_tokens
        if (
            "max_tokens" in sent
            and "max_completion_tokens" in error_message
            and "support" in error_message
        ):
            self._changes.update(max_tokens=None, max_completion_tokens=cap)
        elif "temperature" in sent and "temperature" in error_message:
            self._changes.update(temperature=None)
        elif "stream_options" in sent and "stream_options" in error_message:
            self._changes.update(stream_options=None)
        elif "enable_thinking" not in sent and "enable_thinking" in error_message:
            self._changes.update(enable_thinking=False)
        else:
            return False
        return True


def cap_in(request: dict[str, Any]) -> int | None:
    """The output cap in a request's body, under either of its names."""
    for name in CAP_FIELDS:
        if isinstance(request.get(name), int):
            return int(request[name])
    return None


def lower_cap(cap: int | None, prompt: str, error_message: str) -> int | None:
    """The cap to try after this error, in lower case. None if no lower cap would help."""
    if cap is None:
        return None
    context = _CONTEXT.search(error_message)
    prompt_size = _PROMPT_SIZE.search(error_message)
    if context and prompt_size and not prompt_size["at_least"]:
        return _if_lower(int(context["tokens"]) - int(prompt_size["tokens"]), cap)
    if not _CAP_NAMED.search(error_message):
        return None
    limit = _STATED_LIMIT.search(error_message)
    if limit:
        return _if_lower(int(limit["tokens"]), cap)
    if not _TOO_LARGE.search(error_message):
        return None
    guess = cap // 2
    if context and prompt_size:
        # vLLM stops counting once the prompt does not fit, and says "at least". So leave a margin.
        likely_size = max(int(prompt_size["tokens"]), estimate_tokens(prompt)) * 5 // 4 + 32
        guess = max(guess, int(context["tokens"]) - likely_size)
    if guess < _SMALLEST_GUESS:
        return None
    return _if_lower(guess, cap)


def _if_lower(new_cap: int, cap: int) -> int | None:
    return new_cap if 0 < new_cap < cap else None
