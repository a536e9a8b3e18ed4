"""What a model is sent, and what comes back."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum

from benchwright.items.messages import Messages
from benchwright.notices import Notice

UNSPELLABLE = Notice("The model's vocabulary cannot spell this question.")
_THINK = "<think>"
_END_THINK = "</think>"


class Status(StrEnum):
    OK = "ok"
    CUT_OFF = "cut_off"
    EMPTY = "empty"
    FILTERED = "filtered"
    FAILED = "failed"
    # The prompt does not fit the model's context.
    TOO_LONG = "too_long"
    # Complete, but without the verdict that was asked for.
    UNREADABLE = "unreadable"


# The model never got to answer.
UNANSWERED = (Status.FAILED, Status.TOO_LONG)


@dataclass(frozen=True)
class ChatRequest:
    messages: Messages
    # None leaves it to the model's own settings.
    temperature: float | None = None
    # Tells one prompt's samples apart.
    sample: int = 0


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = ""
    reason: str = ""
    reasoning: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


def reply_from_text(
    text: str, *, cut_at: int | None, reasoning: str = "", prompt: str = ""
) -> Reply:
    """Split the reasoning from the answer, and give the reply its status.

    `cut_at` is the cap in tokens, if the text was cut off there.
    """
    text = text.strip()
    # Some chat templates put the opening tag in the prompt, so that only the closing one comes.
    unopened = _END_THINK in text and _THINK not in text and _END_THINK not in prompt
    if text.startswith(_THINK) or (unopened and not reasoning):
        thought, _tag, text = text.removeprefix(_THINK).partition(_END_THINK)
        text = text.strip()
        reasoning = reasoning or thought
    reasoning = reasoning.strip()
    if cut_at is not None:
        what = Notice("Reasoning alone") if reasoning and not text else Notice("The reply")
        reason = Notice("%(what)s reached the cap of %(cap)s tokens.", what=what, cap=cut_at)
        return Reply(Status.CUT_OFF, text, reason, reasoning)
    if not text:
        return Reply(Status.EMPTY, "", Notice("The model gave no text."), reasoning)
    return Reply(Status.OK, text, "", reasoning)


def estimate_tokens(text: str) -> int:
    """Without the server's tokenizer: four ASCII characters to a token, and any other one alone."""
    plain = len(re.sub(r"[^\x00-\x7f]+", "", text))
    return math.ceil(plain / 4) + len(text) - plain
