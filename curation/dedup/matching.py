"""Deciding, for each new text, whether to merge it, ask a person, or keep it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchwright.embedding import Vectors
from curation.dedup.guards import Difference, difference

# Cosines, chosen for the default model on the even rows of LCQMC and QQP.
ASK_AT = 0.90
MERGE_AT = 0.92
MERGE_OTHER_WORDS_AT = 0.985
# In a long text one changed word hardly moves the vector, so the vector cannot vouch for it.
MAX_OTHER_WORDS_BYTES = 100

_CANDIDATES = 10
_BLOCK_CELLS = 2**24
_BLOCK_ROWS = 1000
_PLAINLY_DIFFERENT = {Difference.LANGUAGE, Difference.NUMBER, Difference.SYMBOL}


@dataclass(frozen=True)
class Match:
    index: int
    score: float
    merge: bool
    difference: Difference | None


def find_matches(
    texts: Sequence[str], vectors: Vectors, read_whole: Sequence[bool], settled: int
) -> Iterator[Match | None]:
    """Yield an outcome for each text after the first `settled`, which are all kept.

    Texts come best representative first. Each is compared only with earlier ones that were kept,
    so there are no chains. The search is exact, in blocks that bound its memory.
    """
    kept = np.ones(len(texts), dtype=bool)
    rows = max(1, min(_BLOCK_ROWS, _BLOCK_CELLS // max(1, len(texts))))
    for start in range(settled, len(texts), rows):
        block = vectors[start : start + rows] @ vectors[: start + rows].T
        for index, scores in enumerate(block, start):
            near = np.flatnonzero((scores[:index] >= ASK_AT) & kept[:index])
            nearest = near[np.argsort(-scores[near], kind="stable")[:_CANDIDATES]].tolist()
            matches = [
                _judge(texts, read_whole, index, other, min(1.0, float(scores[other])))
                for other in nearest
            ]
            open_matches = [m for m in matches if m.difference not in _PLAINLY_DIFFERENT]
            best = max(open_matches, key=lambda match: (match.merge, match.score), default=None)
            kept[index] = not (best and best.merge)
            yield best


def _judge(
    texts: Sequence[str], read_whole: Sequence[bool], index: int, other: int, score: float
) -> Match:
    found = difference(texts[index], texts[other])
    if found in (None, Difference.WORDS) and not (read_whole[index] and read_whole[other]):
        found = Difference.LENGTH
    short = max(len(texts[i].encode()) for i in (index, other)) <= MAX_OTHER_WORDS_BYTES
    merge = (found is None and score >= MERGE_AT) or (
        found == Difference.WORDS and short and score >= MERGE_OTHER_WORDS_AT
    )
    return Match(other, round(score, 4), merge, found)
