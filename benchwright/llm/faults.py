"""What a server's error means: try again, give this prompt up, or stop asking altogether."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import NamedTuple

from benchwright.items.messages import Messages
from benchwright.llm.presets import Preset
from benchwright.notices import labelled, quoted, with_full_stop


class FaultKind(Enum):
    # Worth another try.
    BUSY = auto()
    BROKEN = auto()
    TIMEOUT = auto()
    # This prompt will never get through.
    FILTERED = auto()
    REJECTED = auto()
    # A 403 that gives no reason: for this prompt, or for the key.
    FORBIDDEN = auto()
    # No prompt will get through until a person has acted.
    BAD_KEY = auto()
    NO_MONEY = auto()
    NOT_FOUND = auto()
    PROXY_LOGIN = auto()


TRANSIENT = {FaultKind.BUSY, FaultKind.BROKEN, FaultKind.TIMEOUT}


class Usage(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass
class Fault(Exception):
    kind: FaultKind
    # Such as "HTTP 429, 1302". It holds nothing of the prompt.
    label: str
    # The server's own message, which may quote the prompt.
    message: str = ""
    retry_after: float | None = None
    # What the server billed, although the call failed.
    usage: Usage = field(default_factory=Usage)

    def __str__(self) -> str:
        if self.message:
            return labelled(self.label, quoted(self.message))
        return with_full_stop(self.label)


_NO_MONEY = re.compile(
    r"credit_balance_exhausted|\w*_spend_limit_exceeded|organization_usage_limit_exceeded"
    r"|billing_hard_limit_reached|exceeded_current_quota_error|arrearage|1113|1304|1308|1310"
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|data_?inspection_?failed|1301")
_BUSY = re.compile(r"130[235]|limit_requests|rate_limit\w*|engine_overloaded_error")
_BAD_KEY = re.compile(r"invalid_api_key|\w*authentication_error")
_QUOTA = re.compile(r"insufficient_quota")
_NO_MODEL = re.compile(r"model_not_found")

# These come with a 400 and no code of their own, so only the words tell them apart.
_NO_MONEY_WORDS = re.compile(r"credit balance is too low|reached your specified .*usage limits")
_FILTERED_WORDS = re.compile(r"high risk|content exists risk")
_BAD_KEY_WORDS = re.compile(r"api key (not valid|expired)|(incorrect|invalid) api key")
_OVERFLOW = re.compile(
    r"context.{0,12}exceeded|exceed.{0,24}context|maximum (context|model) length|http 413"
    r"|(prompt|input) is too long|range of input length|input token count.{0,24}exceeds"
    r"|exceeded model token limit|http 400, 1261"
)
_NUMBER = re.compile(r"[0-9]{1,12}(\.[0-9]+)?")


@dataclass(frozen=True)
class _ErrorBody:
    message: str
    codes: list[str] = field(default_factory=list)
    retry_after: float | None = None


def classify(
    status: int, body: bytes, headers: Mapping[str, str], preset: Preset, messages: Messages
) -> Fault:
    error = _read_error(body)
    message = error.message
    codes = [code for code in error.codes if code != str(status)]
    label = ", ".join([f"HTTP {status}", *codes[:1]])
    # A server that has already sent its 200 puts the real status in the body.
    if status == 200 and codes and re.fullmatch(r"[45]\d\d", codes[0]):
        status = int(codes[0])
    words = without_quoted_prompt(message, messages)
    retry_after = _retry_after(headers)
    if retry_after is None:
        retry_after = error.retry_after

    def has(pattern: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(code.lower()) for code in codes)

    def says(pattern: re.Pattern[str]) -> bool:
        return status == 400 and pattern.search(words) is not None

    quota = has(_QUOTA)
    quota_is_a_rate = preset.quota_is_a_rate or "allocated quota" in words
    if has(_NO_MONEY) or says(_NO_MONEY_WORDS) or (quota and not quota_is_a_rate):
        kind = FaultKind.NO_MONEY
    elif status == 402:
        # OpenRouter holds credit back for each call in flight, and says when it will be free.
        kind = FaultKind.NO_MONEY if retry_after is None else FaultKind.BUSY
    elif has(_FILTERED) or says(_FILTERED_WORDS):
        kind = FaultKind.FILTERED
    elif status == 401 or has(_BAD_KEY) or says(_BAD_KEY_WORDS):
        kind = FaultKind.BAD_KEY
    elif status == 403:
        kind = FaultKind.FORBIDDEN
    elif status == 407:
        kind = FaultKind.PROXY_LOGIN
    elif status == 429 or quota or has(_BUSY):
        kind = FaultKind.BUSY
    elif status in (404, 405) or 300 <= status < 400 or has(_NO_MODEL):
        kind = FaultKind.NOT_FOUND
    elif status >= 500 or status in (200, 408, 409):
        kind = FaultKind.BROKEN
    else:
        kind = FaultKind.REJECTED
    if kind in (FaultKind.BAD_KEY, FaultKind.FORBIDDEN):
        # These messages tend to quote a part of the key.
        message = ""
    return Fault(kind, label, message, retry_after)


def is_overflow(fault: Fault, messages: Messages) -> bool:
    """Whether the server turned the prompt down for its length."""
    words = f"{fault.label.lower()} {without_quoted_prompt(fault.message, messages)}"
    return fault.kind == FaultKind.REJECTED and _OVERFLOW.search(words) is not None


def without_quoted_prompt(error_message: str, messages: Messages) -> str:
    """A server's error message in lower case, less any of our messages that it quotes."""
    # The longest first, as one message may quote another.
    for text in sorted((message.content for message in messages), key=len, reverse=True):
        error_message = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", "", error_message)
    return error_message.lower()


def _read_error(body: bytes) -> _ErrorBody:
    """Finds the error's parts wherever this server puts them."""
    text = body.decode(errors="replace")
    try:
        error = json.loads(text)
    except (ValueError, RecursionError):
        error = text
    # Gemini wraps it in a list.
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        return _ErrorBody(str(error))
    codes = [str(error[key]) for key in ("code", "type", "status") if error.get(key)]
    return _ErrorBody(
        message=str(error.get("message") or error.get("detail") or ""),
        codes=[code for code in codes if re.fullmatch(r"[\w.]{1,60}", code, re.ASCII)],
        retry_after=_retry_delay(error.get("details")),
    )


def _retry_delay(details: object) -> float | None:
    """Gemini sends no header, but a detail such as {"retryDelay": "45s"}."""
    if not isinstance(details, list):
        return None
    for detail in details:
        if isinstance(detail, dict):
            seconds = str(detail.get("retryDelay")).removesuffix("s")
            if _NUMBER.fullmatch(seconds):
                return float(seconds)
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        if _NUMBER.fullmatch(value):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        retry_at = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0, retry_at.timestamp() - time.time())
    return None
