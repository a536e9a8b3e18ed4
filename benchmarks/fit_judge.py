"""Fit the builtin judge's weights, and measure them on subjects that a fit has not seen.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/fit_judge.py [--write]

The examples are LLMEval-2's answers with its annotators' ratings, and judge_samples.jsonl, which is
model-written and model-scored. It has what LLMEval-2 lacks: English, and worked solutions.
"""

import csv
import json
import random
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from public_data import DATA, rows
from scipy.optimize import minimize
from scipy.special import expit

from benchwright.embedding import encoder
from benchwright.entailment.model import nli_model
from benchwright.judging.builtin import weights
from benchwright.judging.builtin.features import (
    FAULTS,
    KEY,
    PASSAGE,
    PHRASE,
    REPLY,
    UNAIDED,
    JudgeInput,
    Measures,
    has_answer,
)
from benchwright.judging.builtin.scoring import measure_all, verdict_on
from benchwright.settings import NLI_MODEL
from evaluation.agreement.correlation import Point, correlate

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# An answer has the key or has not, so this form is set, not fitted.
KEY_WEIGHTS = {weights.BASE: -3.0, "key": 6.0, "repetition": -1.0}
SAMPLE_WEIGHT = 3
SHRINKAGE = 0.002
# A fit hedges toward the middle. Stretched, words and keys use the same range of scores.
STRETCH = {PHRASE: 1.5, PASSAGE: 1.5}
DRAFTER = "GPT4"
ANSWERS_TO_A_DRAFT = 7


class RatedAnswer(NamedTuple):
    subject: str
    # Empty for one that is fitted to, but not measured on.
    model: str | int
    judge_input: JudgeInput
    # From 0, for a wrong answer, to 1.
    share: float
    # Of the rater's top score. LLMEval's scales start at 1, for a wrong answer.
    rating: float = 0


class Example(NamedTuple):
    row: RatedAnswer
    measures: Measures


@cache
def _reading(pair):
    return nli_model(NLI_MODEL).read([pair])[0]


def read(pairs):
    return list(map(_reading, pairs))


def measured(inputs, reader=read):
    return [
        each
        for at in range(0, len(inputs), 500)
        for each in measure_all(inputs[at : at + 500], lambda: encoder(MODEL), reader)
    ]


def examples_of(rated):
    return list(map(Example, rated, measured([row.judge_input for row in rated])))


def llmeval():
    questions = {row["question_id"]: row for row in rows("llmeval2/questions.jsonl")}
    with (DATA / "llmeval2/ratings.csv").open(encoding="utf-8") as file:
        people = {
            (row["question_id"], row["model_id"]): (float(row["score"]), float(row["max_score"]))
            for row in csv.DictReader(file)
            if row["rater"] == "human"
        }
    for row in rows("llmeval2/answers.jsonl.gz"):
        asked = questions[row["question_id"]]
        judge_input = JudgeInput(asked["question"], str(asked["reference"]), str(row["answer"]))
        score, most = people[row["question_id"], row["model_id"]]
        share = max(0, (score - 1) / (most - 1))
        yield RatedAnswer(asked["category"], row["model_id"], judge_input, share, score / most)


def by_question(rated):
    questions = defaultdict(dict)
    for row in rated:
        questions[row.judge_input.question][row.model] = row
    return list(questions.values())


def against(row, other):
    """The same answer, with another model's in the place of the reference."""
    return row.judge_input._replace(reference=other.judge_input.answer, by_model=True)


def against_drafts(rated):
    draw = random.Random(0)
    for answers in by_question(rated):
        for model in draw.sample(sorted(answers.keys() - {DRAFTER}), ANSWERS_TO_A_DRAFT):
            yield answers[model]._replace(judge_input=against(answers[model], answers[DRAFTER]))


def controls(rated):
    """For each question: another question's answer is worth nothing, and the reference all."""
    draw = random.Random(0)
    items = {(row.subject, row.judge_input.question, row.judge_input.reference) for row in rated}
    for subject, question, reference in sorted(items):
        same_subject = [row.judge_input for row in rated if row.subject == subject]
        other = draw.choice([each for each in same_subject if each.question != question])
        yield RatedAnswer(subject, "", JudgeInput(question, reference, other.answer), 0)
        yield RatedAnswer(subject, "", JudgeInput(question, other.answer, reference, True), 0)
        if has_answer(reference):
            yield RatedAnswer(subject, "", JudgeInput(question, reference, reference), 1)


def samples(by_model=False):
    lines = Path(__file__).with_name("judge_samples.jsonl").read_text("utf-8").splitlines()
    for number, row in enumerate(map(json.loads, lines)):
        for at, (answer, score) in enumerate(row["scores"].items()):
            judge_input = JudgeInput(row["question"], row["reference"], answer, by_model)
            yield RatedAnswer(f"samples {number % 5}", at, judge_input, score / 10, score / 10)


def fit(examples):
    fitted = {KEY: KEY_WEIGHTS}
    for form in (PHRASE, PASSAGE, UNAIDED, REPLY):
        if own := [each for each in examples if each.measures.form == form]:
            # A draft serves to rank questions. A reference must also order one question's answers.
            fitted[form] = _fit_form(own, 0.1 if form == REPLY else 1, STRETCH.get(form, 1))
    return fitted


def _fit_form(examples, ordering, stretch):
    """Least squares, less `ordering` times the mean correlation within a question.

    A fault's weight stays at or below zero, and any other feature's at or above.
    """
    names = list(examples[0].measures.features)
    signs = np.array([-1 if name in FAULTS else 1 for name in names])
    features = signs * [[each.measures.features[name] for name in names] for each in examples]
    shares = np.array([each.row.share for each in examples])
    is_sample = np.array([each.row.subject.startswith("samples") for each in examples])
    counts = np.where(is_sample, SAMPLE_WEIGHT, 1)
    rated = ~is_sample & [each.row.model != "" for each in examples]
    asked = [each.row.judge_input.question for each in examples]
    groups = np.unique(np.array(asked)[rated], return_inverse=True)[1]

    def centred(values):
        return values - (np.bincount(groups, values) / np.bincount(groups))[groups]

    def lengths(values):
        return np.sqrt(np.bincount(groups, values**2) + 1e-4)

    wanted = centred(shares[rated])
    wanted /= lengths(wanted)[groups]

    def loss(tried):
        scores = weights.stretched(expit(tried[0] + features @ tried[1:]))
        given = centred(scores[rated])
        correlation = np.mean(np.bincount(groups, given * wanted) / lengths(given))
        error = np.average((scores - shares) ** 2, weights=counts)
        return error - ordering * (correlation - SHRINKAGE * tried[1:] @ tried[1:])

    bounds = [(None, None), *[(0, None)] * len(names)]
    base, *slopes = stretch * minimize(loss, [-2, *[0.3] * len(names)], bounds=bounds).x
    found = {weights.BASE: base, **dict(zip(names, signs * slopes, strict=True))}
    # Adding 0.0 turns -0.0 into 0.0.
    return {name: round(float(weight), 3) + 0.0 for name, weight in found.items()}


def all_examples(rated):
    return examples_of(
        [*rated, *controls(rated), *against_drafts(rated), *samples(), *samples(True)]
    )


def without_each_subject(examples):
    subjects = sorted({each.row.subject for each in examples})
    return {left: fit([e for e in examples if e.row.subject != left]) for left in subjects}


def main():
    rated = list(llmeval())
    seconds = []
    for reader in (None, read):
        started = time.perf_counter()
        measured([row.judge_input for row in rated], reader)
        seconds.append(time.perf_counter() - started)
    print(
        f"{seconds[1]:.0f} s, or {seconds[1] / seconds[0]:.1f} times as long as with no NLI model"
    )
    examples = all_examples(rated)
    unseen = without_each_subject(examples)
    points = defaultdict(list)
    for row, measures in examples:
        if row.model != "" and not row.judge_input.by_model:
            score = verdict_on(row.judge_input, measures, unseen[row.subject]).score
            point = Point(row.judge_input.question, row.model, score, row.rating)
            points[row.subject.startswith("samples")].append(point)
    print(f"Each subject left out in turn: {correlate(points[False])}")
    print(f"Model-written samples, five-fold: {correlate(points[True])['text']}")
    if "--write" in sys.argv:
        weights.SHIPPED.write_text(json.dumps(fit(examples), indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
