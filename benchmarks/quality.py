"""How well redaction, dedup, classify and the builtin judge do on public data.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/quality.py [privacy] [dedup] [...]
"""

import csv
import gzip
import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr
from sklearn.model_selection import StratifiedKFold

from benchwright.embedding import encoder
from benchwright.judging import builtin
from benchwright.settings import EMBEDDING_MODEL
from curation.classify.classifier import Example, Labeller
from curation.dedup.guards import exact_key
from curation.dedup.matching import find_matches
from curation.difficulty.selection import Scored, hardest
from curation.ingest.language import detect_language
from curation.privacy.redaction import Redactor

DATA = Path(os.environ["BENCHWRIGHT_TEST_DATA"])
PAIRS = 2500
PANEL = ["GPT3.5", "chatglm", "xunfei"]


def rows(name):
    with (gzip.open if name.endswith(".gz") else open)(DATA / name, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def privacy():
    redactor = Redactor({})
    cases = [redactor.redact(row["text"], set()) for row in rows("privacy/cases.jsonl")]
    caught = sum("[" in text and not any(sign in text for sign in "@0123456789") for text in cases)
    print(f"Cases caught: {caught} of {len(cases)}")
    for name, field in [
        ("alignbench/v1.1.jsonl", "question"),
        ("queries/arena-hard.jsonl", "prompt"),
        ("queries/short-250k.jsonl.gz", "question"),
    ]:
        texts = [row[field] for row in rows(name)]
        changed = sum(redactor.redact(text, set()) != text for text in texts)
        print(f"{name}: {changed} of {len(texts)} changed")
    with (DATA / "queries/urs.csv").open(encoding="utf-8-sig", newline="") as file:
        codes = {"CN": "zh", "EN": "en"}
        same = [
            detect_language(r["question"]) == codes[r["language"]] for r in csv.DictReader(file)
        ]
    print(f"Language as URS labels it: {np.mean(same):.3f}")


def dedup():
    model = encoder(EMBEDDING_MODEL)
    for name in ("lcqmc", "qqp", "oppo"):
        # The thresholds were chosen on the even rows.
        pairs = rows(f"pairs/{name}.jsonl")[1::2][:PAIRS]
        texts = [pair[side] for pair in pairs for side in "ab"]
        vectors, whole = model.encode(texts), model.reads_whole(texts)
        picked = defaultdict(list)
        for at in range(0, len(texts), 2):
            two = slice(at, at + 2)
            (match,) = find_matches(texts[two], vectors[two], whole[two], 1)
            exact = exact_key(texts[at]) == exact_key(texts[at + 1])
            picked["merged"].append(exact or bool(match and match.merge))
            picked["merged or asked"].append(exact or bool(match))
            picked["cosine 0.90"].append(vectors[at] @ vectors[at + 1] >= 0.9)
        same = np.array([pair["same"] for pair in pairs])
        for rule, chosen in picked.items():
            hits = same[np.array(chosen)]
            print(
                f"{name}, {rule}: precision {hits.mean():.2f}, recall {hits.sum() / same.sum():.2f}"
            )


def classify():
    items = rows("alignbench/v1.1.jsonl")
    examples = [Example(item["question"], item["category"]) for item in items]
    vectors = encoder(EMBEDDING_MODEL).encode([example.text for example in examples])
    folds, right = StratifiedKFold(5, shuffle=True, random_state=0), 0
    for train, test in folds.split(vectors, [example.category for example in examples]):
        labeller = Labeller([examples[row] for row in train], vectors[train])
        labels = labeller.label([examples[row].text for row in test], vectors[test])
        right += sum(
            examples[row].category == label.category
            for row, label in zip(test, labels, strict=True)
        )
    print(f"AlignBench, five-fold accuracy: {right / len(examples):.2f}")


def judge():
    questions = {row["question_id"]: row for row in rows("llmeval2/questions.jsonl")}
    answers = {
        (r["question_id"], r["model_id"]): str(r["answer"])
        for r in rows("llmeval2/answers.jsonl.gz")
    }
    models = sorted({model for _question, model in answers})
    rated = defaultdict(list)
    with (DATA / "llmeval2/ratings.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["rater"] != "gpt-4":
                rated[row["question_id"], row["model_id"]].append(
                    float(row["score"]) / float(row["max_score"])
                )
    people = np.array([[np.mean(rated[q, m]) for m in models] for q in questions])
    ours = np.array(
        [
            [
                builtin.against_reference(
                    row["question"], str(row["reference"]), answers[q, m]
                ).score
                for m in models
            ]
            for q, row in questions.items()
        ]
    )
    within = [
        pearsonr(a, b)[0]
        for a, b in zip(ours, people, strict=True)
        if a.std() > 1e-9 and b.std() > 1e-9
    ]
    system = pearsonr(ours.mean(0), people.mean(0))[0]
    print(f"Pearson: text {np.mean(within):.2f}, system {system:.2f}")

    def agreement(q, model):
        others = [answers[q, other] for other in PANEL if other != model]
        return builtin.against_panel(questions[q]["question"], answers[q, model], others).score

    on_panel = np.isin(models, PANEL)
    outside = people[:, ~on_panel].mean(1)
    print(f"People's mean score for the other models, all questions: {outside.mean():.3f}")
    for basis, ease in {
        "reference": ours[:, on_panel].mean(1),
        "disagreement": [np.mean([agreement(q, model) for model in PANEL]) for q in questions],
    }.items():
        scored = [
            Scored(at, row["category"], -ease[at], q)
            for at, (q, row) in enumerate(questions.items())
        ]
        kept = sorted(hardest(scored, 0.5))
        print(f"  the half kept by {basis}: {outside[kept].mean():.3f}")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (privacy, dedup, classify, judge)}
    for name in sys.argv[1:] or measures:
        measures[name]()
