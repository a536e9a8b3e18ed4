"""What an edit took out and put in: by word, and by character for Chinese."""

import re
from typing import Literal

from diff_match_patch import diff_match_patch

from benchwright.text import HAN

Change = tuple[Literal["same", "out", "in"], str]

_PIECE = re.compile(rf"[^\W{HAN}]+|.", re.DOTALL)
# After this the library settles for a coarser difference, which is still a true one.
_SECONDS = 0.3


def changes(old: str, new: str) -> list[Change]:
    # The library compares characters, so each piece goes in as one.
    codes: dict[str, str] = {}
    one, other = (
        "".join(codes.setdefault(piece, chr(len(codes))) for piece in _PIECE.findall(text))
        for text in (old, new)
    )
    differ = diff_match_patch()
    differ.Diff_Timeout = _SECONDS
    steps = differ.diff_main(one, other, checklines=False)
    pieces = list(codes)
    return [
        ("in" if step > 0 else "out" if step else "same", "".join(pieces[ord(c)] for c in run))
        for step, run in steps
    ]
