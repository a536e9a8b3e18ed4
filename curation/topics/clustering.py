"""Grouping texts by subject, and naming the groups."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchwright.embedding import Vectors, normalise
from benchwright.text import excerpts
from curation.dedup.folding import tidy
from curation.dedup.words import QUESTION_WORDS, segment, term

_KEYWORDS = 6
_SAMPLE = 20_000
# A long prompt's subject tends to be at its start or at its end.
_EXCERPT_LENGTH = 400
_PLACEHOLDER = re.compile(r"\[[A-Z_0-9]+\]")


@dataclass(frozen=True)
class Cluster:
    rows: list[int]
    closeness: list[float]
    centre: Vectors
    keywords: list[str]


def cluster(texts: Sequence[str], vectors: Vectors, count: int) -> list[Cluster]:
    """At most `count` clusters, the largest first. The same input gives the same clusters."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]]
    with warnings.catch_warnings():
        # It warns if there are fewer distinct texts than clusters, which leaves some empty.
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(min(count, len(sample)), n_init=3, max_iter=50, random_state=0).fit(sample)
    centres = normalise(means.cluster_centers_.astype(np.float32))
    cosines = vectors @ centres.T
    assigned = cosines.argmax(axis=1)
    used = [index for index, _size in Counter(assigned.tolist()).most_common()]
    members = [np.flatnonzero(assigned == index).tolist() for index in used]
    names = _keywords([[texts[row] for row in rows] for rows in members])
    return [
        Cluster(
            rows, cosines[rows, index].astype(float).round(3).tolist(), centres[index], keywords
        )
        for index, rows, keywords in zip(used, members, names, strict=True)
    ]


def _keywords(groups: list[list[str]]) -> list[list[str]]:
    """Words that many of a group's texts have and few others do, in whatever language."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def content_words(text: str) -> list[str]:
        read = " ".join(excerpts(text, _EXCERPT_LENGTH, most=2))
        words = segment(tidy(_PLACEHOLDER.sub(" ", read)))
        return [
            word
            for word in dict.fromkeys(words)
            if 1 < len(word) <= 20
            and word not in ENGLISH_STOP_WORDS
            and term(word) not in {"", *QUESTION_WORDS}
            and not term(word)[0].isdigit()
        ]

    counts = [Counter(word for text in group for word in content_words(text)) for group in groups]
    overall = Counter[str]()
    for counted in counts:
        overall.update(counted)
    names = []
    for counted in counts:
        weight = {word: count * math.sqrt(count / overall[word]) for word, count in counted.items()}
        # One form of each word.
        best: dict[str, str] = {}
        for word in sorted(weight, key=lambda word: -weight[word]):
            best.setdefault(term(word), word)
        names.append(list(best.values())[:_KEYWORDS])
    return names
