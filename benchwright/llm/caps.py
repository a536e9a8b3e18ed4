"""A lower output cap, for a server that refuses the one that it was sent."""

import re
from typing import Any

from benchwright.llm.replies import estimate_tokens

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
