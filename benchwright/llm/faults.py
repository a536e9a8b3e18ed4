"""What a server's error means: try again, give this prompt up, or stop asking altogether."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from benchwright.llm.presets import Preset


class Kind(Enum):
    # Worth another try.
    BUSY = auto()
    BROKEN = auto()
    TIMEOUT = auto()
    # This prompt will never get through.
    FILTERED = auto()
    REJECTED = auto()
    # A 403 that gives no reason: for this prompt, or for the key.
    FORBIDDEN = auto()
    # No prompt will, until a person has acted.
    BAD_KEY = auto()
    NO_MONEY = auto()
    NOT_FOUND = auto()


TRANSIENT = {Kind.BUSY, Kind.BROKEN, Kind.TIMEOUT}


@dataclass
class Fault(Exception):
    kind: Kind
    # Such as "HTTP 429, 1302". It holds nothing of the prompt.
    label: str
    # The server's own words, which may.
    message: str = ""
    retry_after: float | None = None
    # The input and output tokens that the server counted all the same.
    usage: tuple[int, int] = (0, 0)

    def __str__(self) -> str:
        return f"{self.label}: {self.message}" if self.message else f"{self.label}."


_NO_MONEY = re.compile(
    r"credit_balance_exhausted|\w*_spend_limit_exceeded|organization_usage_limit_exceeded"
    r"|billing_hard_limit_reached|exceeded_current_quota_error|arrearage|1113|1304|1308|1310"
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|data_?inspection_?failed|1301")
_BUSY = re.compile(r"130[235]|limit_requests|rate_limit\w*|engine_overloaded_error")
_BAD_KEY = re.compile(r"invalid_api_key|\w*authentication_error")


def classify(status: int, body: bytes, headers: Mapping[str, str], preset: Preset) -> Fault:
    codes, message = _error_in(body)
    label = ", ".join([f"HTTP {status}", *codes[:1]])
    codes, words = [code.lower() for code in codes], message.lower()

    def has(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, codes))

    quota = "insufficient_quota" in codes
    quota_is_a_rate = preset.quota_is_a_rate or "allocated quota" in words
    if status == 402 or has(_NO_MONEY) or (quota and not quota_is_a_rate):
        kind = Kind.NO_MONEY
    elif has(_FILTERED) or (status == 400 and "high risk" in words):
        kind = Kind.FILTERED
    elif status in (401, 403) or has(_BAD_KEY):
        # These messages tend to quote a part of the key.
        kind, message = Kind.BAD_KEY if status == 401 or has(_BAD_KEY) else Kind.FORBIDDEN, ""
    elif status == 429 or quota or has(_BUSY):
        kind = Kind.BUSY
    elif status in (404, 405) or 300 <= status < 400 or "model_not_found" in codes:
        kind = Kind.NOT_FOUND
    elif status >= 500 or status in (200, 408, 409):
        kind = Kind.BROKEN
    else:
        kind = Kind.REJECTED
    return Fault(kind, label, message, _retry_after(headers))


def _error_in(body: bytes) -> tuple[list[str], str]:
    """The error's code and type, and its message, wherever this server puts them."""
    text = body.decode(errors="replace")
    try:
        error = json.loads(text)
    except (ValueError, RecursionError):
        error = text
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        return [], str(error)
    codes = [str(error[key]) for key in ("code", "type") if error.get(key)]
    message = error.get("message") or error.get("detail") or ""
    return [code for code in codes if re.fullmatch(r"[\w.]{1,60}", code, re.ASCII)], str(message)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
