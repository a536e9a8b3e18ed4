"""Reading what a model says of each claim in a reference."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from benchwright.judging.verdicts import Unreadable
from benchwright.notices import Notice
from benchwright.text import storable

CONTRADICTED = "contradicted"
UNSUPPORTED = "unsupported"
VERDICTS = ("supported", CONTRADICTED, UNSUPPORTED)
_REPLY_FORMAT = f'{{"claims": [{{"words": "…", "why": "…", "verdict": "{"/".join(VERDICTS)}"}}]}}'
REMINDERS = {
    "zh": f"注意：回复的最后必须是下面这种形式的 JSON 对象。\n{_REPLY_FORMAT}",
    "en": f"Note: end with a JSON object of this form.\n{_REPLY_FORMAT}",
}
_CLAIMS_START = re.compile(r'\{(?=\s*"claims"\s*:)')


@dataclass(frozen=True)
class Claim:
    words: str
    why: str
    verdict: str


def parse_claims(reply: str) -> list[Claim]:
    """Read the last JSON list of claims in a reply. Raises `Unreadable`."""
    starts = [match.start() for match in _CLAIMS_START.finditer(reply)]
    if starts:
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            parsed, _end = json.JSONDecoder(strict=False).raw_decode(reply, starts[-1])
            listed = parsed["claims"]
            claims = [_claim(each) for each in listed]
            if isinstance(listed, list) and all(claim.verdict in VERDICTS for claim in claims):
                return claims
    raise Unreadable(Notice("The reply has no list of claims with a verdict on each."))


def defuse(text: str) -> str:
    """Break any list of claims in the text, so that a quote of it cannot pass for the reply."""
    return _CLAIMS_START.sub("｛", text)


def _claim(given: dict[str, Any]) -> Claim:
    words = storable(str(given.get("words") or "")).strip()
    why = storable(str(given.get("why") or "")).strip()
    return Claim(words, why, given["verdict"].strip().lower())
