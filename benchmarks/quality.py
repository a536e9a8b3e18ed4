"""How well redaction, classify and the evidence checks do on public data.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/quality.py [privacy] [classify] [...]
"""

import csv
import json
import sys
from collections import defaultdict

import numpy as np
from public_data import DATA, rows

from annotation.checks.text.support import EvidenceSupport
from benchwright.embedding import encoder
from benchwright.settings import EMBEDDING_MODEL
from curation.built_in_taxonomies import BUILT_IN, GENERAL
from curation.classify.classifier import Example, Labeller, cross_validate
from curation.language import detect_language
from curation.privacy.redaction import Redactor

PANEL = ["GPT3.5", "chatglm", "xunfei"]
# The categories of `general` that agree with each of URS's intents. None does with "API".
INTENTS = {
    "Factual_QA": ["Facts"],
    "Solve_Professional_Problem": ["Specialist knowledge", "Mathematics", "Programming"],
    "Ask_for_Advice": ["Advice"],
    "Seek_Creativity": ["Writing"],
    "Text_Assistant": ["Text tasks"],
    "Leisure": ["Leisure"],
}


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


def general():
    """With no labels to learn from. Only the other half of the rows may be read to improve it."""
    examples = []
    for category in json.loads(BUILT_IN[GENERAL].read_bytes())["categories"]:
        for entry in [category, *category["subcategories"]]:
            described = f"{entry['name']} {entry['label']} {entry['description']}"
            texts = [described, *entry.get("examples", [])]
            examples += [Example(text, category["name"]) for text in texts]
    with (DATA / "queries/urs.csv").open(encoding="utf-8-sig", newline="") as file:
        held_out = [
            row for row in list(csv.DictReader(file))[1::2] if row["user_intent"] in INTENTS
        ]
    encode = encoder(EMBEDDING_MODEL).encode
    labeller = Labeller(examples, encode([example.text for example in examples]))
    questions = [row["question"] for row in held_out]
    right = defaultdict(list)
    for row, label in zip(held_out, labeller.label(questions, encode(questions)), strict=True):
        for part in ("all", row["language"], row["user_intent"]):
            right[part].append(label.category in INTENTS[row["user_intent"]])
    for part, hits in sorted(right.items()):
        print(f"URS, {part}: {np.mean(hits):.3f} of {len(hits)}")


def evidence():
    items = {row["question_id"]: row for row in rows("alignbench/v1.1.jsonl")}
    doubted = set()
    for number, row in items.items():
        quotes = [each["quote"] for each in row["evidences"] or [] if each["quote"].strip()]
        support = EvidenceSupport(row["question"], row["reference"], quotes)
        if row["evidences"] and (not quotes or support.conflicts or support.unsupported_spans()):
            doubted.add(number)
    cited = sum(bool(row["evidences"]) for row in items.values())
    print(f"References with evidence that are flagged: {len(doubted)} of {cited}")
    labelled = defaultdict(set)
    for row in rows("alignbench/evidence-labels.jsonl"):
        labelled[row["label"]].add(row["question_id"])
    for label, numbers in sorted(labelled.items()):
        print(f"  labelled {label}: {len(numbers & doubted)} of {len(numbers)}")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (privacy, classify, general, evidence)}
    for name in sys.argv[1:] or measures:
        measures[name]()
