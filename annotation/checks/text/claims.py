"""Reading what a model says of each claim in a reference."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from benchwright.judging.verdicts import Unreadable
from benchwright.text import storable

CONTRADICTED = "contradicted"
UNSUPPORTED = "unsupported"
VERDICTS = ("supported", CONTRADICTED, UNSUPPORTED)
_FORM = f'{{"claims": [{{"words": "…", "why": "…", "verdict": "{"/".join(VERDICTS)}"}}]}}'
REMINDERS = {
    "zh": f"注意：回复的最后必须是下面这种形式的 JSON 对象。\n{_FORM}",
    "en": f"Note: end with a JSON object of this form.\n{_FORM}",
}
_OPENING = re.compile(r'\{(?=\s*"claims"\s*:)')


@dataclass(frozen=True)
class Claim:
    words: str
    why: str
    verdict: str


def parse_claims(reply: str) -> list[Claim]:
    """The last list counts. Raises `Unreadable`."""
    for found in list(_OPENING.finditer(reply))[-1:]:
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            listed = json.JSONDecoder(strict=False).raw_decode(reply, found.start())[0]["claims"]
            claims = [_claim(each) for each in listed]
            if isinstance(listed, list) and all(claim.verdict in VERDICTS for claim in claims):
                return claims
    raise Unreadable("The reply has no list of claims with a verdict on each.")


def defuse(text: str) -> str:
    """So that a model which repeats the text repeats no list of claims."""
    return _OPENING.sub("｛", text)


def _claim(given: dict[str, Any]) -> Claim:
    words, why = (storable(str(given.get(key) or "")).strip() for key in ("words", "why"))
    return Claim(words, why, given["verdict"].strip().lower())
