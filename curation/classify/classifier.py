"""A classifier for categories and subcategories, and its cross-validation."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchwright.embedding import Vectors
from benchwright.text import excerpts, spoken_length

_EXCERPT_LENGTH = 2000
_EMBEDDING_WEIGHT = 0.5
# The SVM's margins are multiplied by this before the softmax.
_SOFTMAX_SCALE = 3.0
FOLDS = 5


@dataclass(frozen=True)
class Example:
    text: str
    category: str
    subcategory: str = ""


@dataclass(frozen=True)
class Label:
    category: str
    subcategory: str
    # Not a calibrated probability, but enough to put the least certain guesses first.
    confidence: float


class _Guess(NamedTuple):
    name: str
    confidence: float


class Labeller:
    """Picks a category, and then a subcategory from those seen under it."""

    def __init__(self, examples: Sequence[Example], vectors: Vectors) -> None:
        texts = [example.text for example in examples]
        self._categories = _Classifier(texts, vectors, [example.category for example in examples])
        members = defaultdict(list)
        for row, example in enumerate(examples):
            if example.subcategory:
                members[example.category].append(row)
        self._subcategories = {
            category: _Classifier(
                [texts[row] for row in rows],
                vectors[rows],
                [examples[row].subcategory for row in rows],
            )
            for category, rows in members.items()
        }

    def label(self, texts: Sequence[str], vectors: Vectors) -> list[Label]:
        guesses = self._categories.guess(texts, vectors)
        subcategories: dict[int, str] = {}
        for category, classifier in self._subcategories.items():
            rows = [row for row, guess in enumerate(guesses) if guess.name == category]
            if not rows:
                continue
            inner = classifier.guess([texts[row] for row in rows], vectors[rows])
            for row, guess in zip(rows, inner, strict=True):
                subcategories[row] = guess.name
        return [
            Label(category, subcategories.get(row, ""), confidence)
            for row, (category, confidence) in enumerate(guesses)
        ]


def cross_validate(
    examples: Sequence[Example], vectors: Vectors, tested: Sequence[int]
) -> list[bool]:
    """For each of the `tested` examples, whether it gets its category when its fold is held out.

    The other examples are always learnt from. A category's only label can be tested too, and is
    then missed, unless a description covers it.
    """
    plain = [Example(example.text, example.category) for example in examples]
    # Each fold takes every fifth of these, so that each category is spread evenly.
    by_category = sorted(tested, key=lambda row: plain[row].category)
    right = {}
    for fold in range(min(FOLDS, len(by_category))):
        held_out = by_category[fold::FOLDS]
        rest = np.setdiff1d(np.arange(len(plain)), held_out)
        labeller = Labeller([plain[row] for row in rest], vectors[rest])
        labels = labeller.label([plain[row].text for row in held_out], vectors[held_out])
        for row, label in zip(held_out, labels, strict=True):
            right[row] = label.category == plain[row].category
    return [right[row] for row in tested]


def _start_and_end(text: str) -> str:
    if spoken_length(text) > 2 * _EXCERPT_LENGTH:
        text = " ".join(excerpts(text, _EXCERPT_LENGTH, most=2))
    return text.lower()


class _Classifier:
    """A linear SVM over character n-grams, which need no word breaks, and sentence embeddings."""

    def __init__(self, texts: Sequence[str], vectors: Vectors, names: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        self._names = sorted(set(names))
        self._ngrams = TfidfVectorizer(
            analyzer="char",
            ngram_range=(1, 2),
            sublinear_tf=True,
            preprocessor=_start_and_end,
        ).fit(texts)
        self._svm = LinearSVC(class_weight="balanced", random_state=0, max_iter=10_000)
        if len(self._names) > 1:
            with warnings.catch_warnings():
                # Few examples per label are normal here, and no sign of a regression problem.
                warnings.filterwarnings("ignore", "The number of unique classes")
                self._svm.fit(self._features(texts, vectors), np.searchsorted(self._names, names))

    def guess(self, texts: Sequence[str], vectors: Vectors) -> list[_Guess]:
        from scipy.special import softmax

        if len(self._names) == 1:
            return [_Guess(self._names[0], 1.0)] * len(texts)
        margins = self._svm.decision_function(self._features(texts, vectors))
        if margins.ndim == 1:
            margins = np.column_stack([-margins, margins])
        shares = softmax(_SOFTMAX_SCALE * margins, axis=1)
        return [_Guess(self._names[row.argmax()], round(float(row.max()), 2)) for row in shares]

    def _features(self, texts: Sequence[str], vectors: Vectors) -> object:
        from scipy import sparse

        parts = [self._ngrams.transform(texts), sparse.csr_matrix(_EMBEDDING_WEIGHT * vectors)]
        return sparse.hstack(parts, format="csr")
