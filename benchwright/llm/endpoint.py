"""A model on a server, and the request that asks it one thing."""

import os
from dataclasses import dataclass, field
from typing import Any

from benchwright.errors import Refused
from benchwright.llm.caps import CAP_FIELDS
from benchwright.llm.presets import Preset
from benchwright.llm.replies import ChatRequest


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
class Dialect:
    """Builds requests. Some models of a provider refuse what its others take; it learns which."""

    endpoint: Endpoint
    _changes: dict[str, Any] = field(default_factory=dict)

    def body(self, request: ChatRequest, lowered_cap: int | None = None) -> dict[str, Any]:
        endpoint, preset = self.endpoint, self.endpoint.preset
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
