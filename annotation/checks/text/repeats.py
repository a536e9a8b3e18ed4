"""Finding statements that say the same in nearly the same words."""

import re
from collections.abc import Iterator, Sequence

from benchwright.text import fold

# Words that a criterion can gain or lose, and still ask for the same.
_FILLERS = re.compile(
    r"\b(?:the|an?|answer|response|reply|it|that|should|must|clearly|also|does|is|are)\b"
    r"|回答|答案|应[该当]?|必须|需要|明确|[的了地]"
)
_TERM = re.compile(r"[\u3400-\u9fff]|\d+(?:\.\d+)?|[^\W\d_\u3400-\u9fff]+|[<>=+%]")


def repeats_in(texts: Sequence[str]) -> Iterator[str]:
    """Those that have an earlier one's terms. One other term, such as "not", makes another."""
    seen = set()
    for text in texts:
        terms = _TERM.findall(_FILLERS.sub(" ", fold(text)))
        key = tuple(term.removesuffix("s") for term in terms) or (text,)
        if key in seen:
            yield text
        seen.add(key)
