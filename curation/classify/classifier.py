"""Learning categories and subcategories from examples."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchwright.embedding import Vectors

_MAX_CHARACTERS = 2000
_EMBEDDING_WEIGHT = 0.5
_SHARPNESS = 3.0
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
            if rows := [row for row, guess in enumerate(guesses) if guess[0] == category]:
                inner = classifier.guess([texts[row] for row in rows], vectors[rows])
                subcategories.update(zip(rows, (name for name, _share in inner), strict=True))
        return [
            Label(category, subcategories.get(row, ""), confidence)
            for row, (category, confidence) in enumerate(guesses)
        ]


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
            preprocessor=lambda text: text[:_MAX_CHARACTERS].lower(),
        ).fit(texts)
        self._svm = LinearSVC(class_weight="balanced", random_state=0, max_iter=10_000)
        if len(self._names) > 1:
            with warnings.catch_warnings():
                # Few examples per label are normal here, and no sign of a regression problem.
                warnings.filterwarnings("ignore", "The number of unique classes")
                self._svm.fit(self._features(texts, vectors), np.searchsorted(self._names, names))

    def guess(self, texts: Sequence[str], vectors: Vectors) -> list[tuple[str, float]]:
        from scipy.special import softmax

        if len(self._names) == 1:
            return [(self._names[0], 1.0)] * len(texts)
        margins = self._svm.decision_function(self._features(texts, vectors))
        if margins.ndim == 1:
            margins = np.column_stack([-margins, margins])
        shares = softmax(_SHARPNESS * margins, axis=1)
        return [(self._names[row.argmax()], round(float(row.max()), 2)) for row in shares]

    def _features(self, texts: Sequence[str], vectors: Vectors) -> object:
        from scipy import sparse

        parts = [self._ngrams.transform(texts), sparse.csr_matrix(_EMBEDDING_WEIGHT * vectors)]
        return sparse.hstack(parts, format="csr")


def cross_validate(
    examples: Sequence[Example], vectors: Vectors, tested: Sequence[int]
) -> list[bool]:
    """For each of the `tested` examples, whether it gets its category when its fold is held out.

    The other examples are always learnt from. A category's only label can be tested too, and is
    then missed, unless a description covers it.
    """
    plain = [Example(example.text, example.category) for example in examples]
    # Dealt out in turn, so that each category is spread evenly.
    dealt = sorted(tested, key=lambda row: plain[row].category)
    right = {}
    for fold in range(min(FOLDS, len(dealt))):
        held = dealt[fold::FOLDS]
        rest = np.setdiff1d(np.arange(len(plain)), held)
        labeller = Labeller([plain[row] for row in rest], vectors[rest])
        labels = labeller.label([plain[row].text for row in held], vectors[held])
        for row, label in zip(held, labels, strict=True):
            right[row] = label.category == plain[row].category
    return [right[row] for row in tested]
