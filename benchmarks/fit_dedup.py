"""Fit dedup's two small networks to the even rows of the pair files, and write their weights.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/fit_dedup.py

Run it after a change to the features or the lexicon. The odd rows are kept for dedup_quality.py.
"""

import json

import numpy as np
from public_data import PAIR_SETS, rows
from sklearn.neural_network import MLPClassifier

from benchwright.embedding import encoder
from benchwright.settings import EMBEDDING_MODEL
from curation.dedup.facts import facts_of
from curation.dedup.features import LexicalFeatures
from curation.dedup.folding import tidy
from curation.dedup.likelihood import WEIGHTS, apply, with_cosines
from curation.dedup.search import neighbours

UNLABELLED = 10_000


def fit(features, chances):
    """Each row counts as a duplicate with its chance, and as none with the rest."""
    mean = features.mean(axis=0)
    spread = features.std(axis=0)
    network = MLPClassifier(
        (12,), activation="tanh", alpha=20, solver="lbfgs", max_iter=2000, random_state=0
    )
    shares = np.concatenate([chances, 1 - chances])
    same = np.arange(len(shares)) < len(chances)
    used = shares > 0
    scaled = np.tile((features - mean) / spread, (2, 1))
    network.fit(scaled[used], same[used], sample_weight=shares[used])
    hidden = network.coefs_[0] / spread[:, None]
    parts = {
        "lowest": features.min(axis=0),
        "highest": features.max(axis=0),
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "output": network.coefs_[1][:, 0],
        "output_bias": network.intercepts_[1][0],
    }
    return {name: np.round(np.float64(value), 4).tolist() for name, value in parts.items()}


def main():
    model = encoder(EMBEDDING_MODEL)
    pairs = [
        pair
        for name in PAIR_SETS
        for pair in rows(f"pairs/{name}.jsonl")[::2]
        if facts_of(tidy(pair["a"])) == facts_of(tidy(pair["b"]))
    ]
    texts = [pair[side] for pair in pairs for side in "ab"]
    lexical = LexicalFeatures(map(tidy, texts), model.table)
    vectors = model.encode(texts)

    def both_features(one, other):
        features = lexical.compare(one, other)
        return features, with_cosines(features, (vectors[one] * vectors[other]).sum(axis=1))

    everyone = np.arange(len(texts))
    same = np.array([pair["same"] for pair in pairs], float)
    words, meaning = both_features(everyone[::2], everyone[1::2])
    teacher = fit(meaning, same)
    # Neighbours in a log are less often duplicates than the pairs that were picked for labelling.
    near = np.array(
        neighbours(lexical.vectors, everyone, everyone, most=8, floor=0.65, probes=None)
    )
    near = np.random.default_rng(0).permutation(near, axis=1)[:, :UNLABELLED]
    more_words, more_meaning = both_features(*near)
    student = fit(np.vstack([words, more_words]), np.append(same, apply(teacher, more_meaning)))
    weights = {"fingerprint": model.table.fingerprint, "words": student, "meaning": teacher}
    WEIGHTS.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
