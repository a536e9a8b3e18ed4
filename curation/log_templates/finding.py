"""Finding the openings and endings that many texts share, and taking them off a text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix
from typing import NamedTuple

from benchwright.text import spoken_length

FEWEST_TEXTS = 3

_MOST_PER_SIDE = 100
# So many people do not go on with the same word by chance.
_CROWD = 20
_LAST_BREAK = re.compile(r"""(?s).*[\n:：。！？.!?<>"“”] *""")
_BREAK_REACH = 60
_HALF_A_WORD = re.compile(r"[A-Za-z\d]{1,30}\Z")


class SplitText(NamedTuple):
    opening: str
    # The user's own.
    words: str
    ending: str


class Templates:
    """False if there are none."""

    def __init__(self, openings: Collection[str] = (), endings: Collection[str] = ()) -> None:
        self._openings = tuple(sorted(set(openings), key=len, reverse=True))
        self._endings = tuple(sorted(set(endings), key=len, reverse=True))

    @classmethod
    def found_in(cls, texts: Collection[str]) -> "Templates":
        """Copies count once: a question that many people ask is no template."""
        distinct = set(texts)
        openings = _shared_starts(distinct)
        without_openings = cls(openings)
        backwards: defaultdict[str, set[str]] = defaultdict(set)
        for split in map(without_openings.split, distinct):
            backwards[split.opening].add(split.words[::-1])
        endings = _shared_starts(set().union(*backwards.values()))
        endings += [_last_lines(backwards[opening]) for opening in openings]
        return cls(openings, [ending[::-1] for ending in endings if ending])

    def __bool__(self) -> bool:
        return bool(self._openings or self._endings)

    def split(self, text: str) -> SplitText:
        """At the longest opening and ending that fit. A text that is all template stays whole."""
        opening = ""
        ending = ""
        if text.startswith(self._openings):
            opening = next(filter(text.startswith, self._openings))
        rest = text[len(opening) :]
        if rest.endswith(self._endings):
            ending = next(filter(rest.endswith, self._endings))
        words = rest.removesuffix(ending)
        return SplitText(opening, words, ending) if words.strip() else SplitText("", text, "")

    def user_words(self, text: str) -> str:
        return self.split(text).words if self else text

    def all_forms(self, text: str) -> Iterator[str]:
        """What `user_words` may have given for it, before all of these templates were known."""
        for opening in ["", *filter(text.startswith, self._openings)]:
            for ending in ["", *filter(text.endswith, self._endings)]:
                yield text.removeprefix(opening).removesuffix(ending)


def _shared_starts(texts: set[str]) -> list[str]:
    """Walks down the tree that the sorted texts make, and stops where a group parts ways."""
    found: dict[str, int] = {}
    # Each is a group of texts, and the length of the template that they are known to have.
    waiting = [(sorted(texts), 0)]
    while waiting:
        group, known = waiting.pop()
        if len(group) < FEWEST_TEXTS:
            continue
        common = commonprefix([group[0], group[-1]])  # noqa: RUF071 (these are no paths)
        start = _without_users_words(common, len(group))
        if _is_template(spoken_length(start[known:]), len(group), len(texts)):
            found[start] = len(group)
            known = len(start)
        next_character = itemgetter(slice(len(common), len(common) + 1))
        waiting += [(list(branch), known) for _key, branch in groupby(group, next_character)]
    return sorted(found, key=lambda start: -found[start])[:_MOST_PER_SIDE]


def _last_lines(backwards: set[str]) -> str:
    """Lines that end every text of one opening are the template's, however short they are."""
    common = commonprefix(list(backwards))  # noqa: RUF071 (these are no paths)
    lines = common[: common.rfind("\n") + 1]
    return lines if len(backwards) >= FEWEST_TEXTS and lines.strip() else ""


def _is_template(length: int, sharing: int, total: int) -> bool:
    """The shorter it is, the more texts must have it."""
    if length >= 500:
        return True
    if length >= 200:
        return sharing >= 5
    return length >= 40 and sharing >= max(_CROWD, total / 4)


def _without_users_words(common: str, sharing: int) -> str:
    """A few users may all go on with "How do I", so go back to the end of the template's line."""
    reach = max(0, len(common) - _BREAK_REACH)
    last_break = _LAST_BREAK.match(common, reach)
    if last_break and sharing < _CROWD:
        return common[: last_break.end()]
    return _HALF_A_WORD.sub("", common) if sharing < _CROWD else common
