"""How well redaction, classify, the evidence checks and the builtin judge do on public data.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/quality.py [privacy] [classify] [...]
"""

import csv
import sys
from collections import defaultdict

import numpy as np
from public_data import DATA, rows
from scipy.stats import pearsonr

from annotation.checks.text.backing import Backing
from benchwright.embedding import encoder
from benchwright.judging import builtin
from benchwright.settings import EMBEDDING_MODEL
from curation.classify.classifier import Example
from curation.classify.validation import cross_validate
from curation.difficulty.selection import Scored, choose
from curation.ingest.language import detect_language
from curation.privacy.redaction import Redactor

PANEL = ["GPT3.5", "chatglm", "xunfei"]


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


def classify():
    items = rows("alignbench/v1.1.jsonl")
    examples = [Example(item["question"], item["category"]) for item in items]
    vectors = encoder(EMBEDDING_MODEL).encode([example.text for example in examples])
    right = cross_validate(examples, vectors, range(len(examples)))
    print(f"AlignBench, five-fold accuracy: {np.mean(right):.3f}")


def evidence():
    items = {row["question_id"]: row for row in rows("alignbench/v1.1.jsonl")}
    doubted = set()
    for number, row in items.items():
        quotes = [each["quote"] for each in row["evidences"] or [] if each["quote"].strip()]
        backing = Backing(row["question"], row["reference"], quotes)
        if row["evidences"] and (not quotes or backing.clashes or backing.unbacked()):
            doubted.add(number)
    cited = sum(bool(row["evidences"]) for row in items.values())
    print(f"References with evidence that are flagged: {len(doubted)} of {cited}")
    labelled = defaultdict(set)
    for row in rows("alignbench/evidence-labels.jsonl"):
        labelled[row["label"]].add(row["question_id"])
    for label, numbers in sorted(labelled.items()):
        print(f"  labelled {label}: {len(numbers & doubted)} of {len(numbers)}")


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
            Scored(at, row["category"], -ease[at], 0, q)
            for at, (q, row) in enumerate(questions.items())
        ]
        kept = sorted(choose(scored, 0.5))
        print(f"  the half kept by {basis}: {outside[kept].mean():.3f}")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (privacy, classify, evidence, judge)}
    for name in sys.argv[1:] or measures:
        measures[name]()
