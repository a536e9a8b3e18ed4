"""How often the classifier is right on labels that it has not seen."""

from collections.abc import Sequence

import numpy as np

from benchwright.embedding import Vectors
from curation.classify.classifier import Example, Labeller

FOLDS = 5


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
