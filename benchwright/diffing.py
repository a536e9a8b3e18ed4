"""Where two texts differ: by word, and by character for Chinese."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from diff_match_patch import diff_match_patch

from benchwright.text import HAN, fold

ChangeKind = Literal["same", "out", "in"]
Change = tuple[ChangeKind, str]
# A stretch of one text, and whether the other text lacks it.
Span = tuple[str, bool]

_TOKEN = re.compile(rf"[^\W{HAN}]+|.", re.DOTALL)
_CHANGE_KINDS: dict[int, ChangeKind] = {-1: "out", 0: "same", 1: "in"}
# After this the library settles for a coarser difference, which is still a true one.
_SECONDS = 0.3
# Of a long span, this many characters are shown at each end.
_SHARED_ENDS = 80
_DIFFERING_ENDS = 2000


class _Step(NamedTuple):
    kind: ChangeKind
    old: str
    new: str


def changes(old: str, new: str) -> list[Change]:
    """What an edit kept, took out and put in."""
    return [(step.kind, step.old or step.new) for step in _steps(old, new, key=str)]


def mark_differences(one: str, other: str) -> tuple[list[Span], list[Span]]:
    """The spans of each text, to show side by side. Case and width make no difference."""
    steps = list(_steps(one, other, key=fold))
    return (
        [_span(step.old, step.kind) for step in steps if step.old],
        [_span(step.new, step.kind) for step in steps if step.new],
    )


def _steps(old: str, new: str, key: Callable[[str], str]) -> Iterator[_Step]:
    """Tokens are the same if `key` gives the same for them."""
    old_tokens = _TOKEN.findall(old)
    new_tokens = _TOKEN.findall(new)
    codes: dict[str, str] = {}

    def encoded(tokens: list[str]) -> str:
        """The library compares characters, so each token goes in as one."""
        return "".join(codes.setdefault(key(token), chr(len(codes))) for token in tokens)

    differ = diff_match_patch()
    differ.Diff_Timeout = _SECONDS
    runs = differ.diff_main(encoded(old_tokens), encoded(new_tokens), checklines=False)
    rest_of_old = iter(old_tokens)
    rest_of_new = iter(new_tokens)
    for operation, run in runs:
        kind = _CHANGE_KINDS[operation]
        old_text = new_text = ""
        if kind != "in":
            old_text = "".join(islice(rest_of_old, len(run)))
        if kind != "out":
            new_text = "".join(islice(rest_of_new, len(run)))
        yield _Step(kind, old_text, new_text)


def _span(text: str, kind: ChangeKind) -> Span:
    differs = kind != "same"
    shown = _DIFFERING_ENDS if differs else _SHARED_ENDS
    if len(text) > 3 * shown:
        text = f"{text[:shown]} […] {text[-shown:]}"
    return text, differs
