"""Fit the builtin judge's weights, and measure them on subjects that a fit has not seen.

    python benchmarks/fit_judge.py [--write]

The examples are LLMEval-2's answers with its annotators' ratings, and judge_samples.jsonl, which is
model-written and model-scored. It has what LLMEval-2 lacks: English, and worked solutions.
"""

import csv
import json
import random
import sys
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from public_data import DATA, rows

from benchwright.embedding import encoder
from benchwright.judging.builtin import weights
from benchwright.judging.builtin.features import KEY, JudgeInput, has_answer, measure
from benchwright.judging.builtin.scoring import verdict_on
from evaluation.agreement.correlation import Point, correlate

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# An answer has the key or has not, so this form is set, not fitted.
KEY_WEIGHTS = {weights.BASE: -3.0, "key": 6.0, "repetition": -1.0}
SAMPLE_WEIGHT = 4


class RatedAnswer(NamedTuple):
    subject: str
    # Empty for a control, which is fitted to but not measured on.
    model: str | int
    judge_input: JudgeInput
    # Of the top score.
    share: float


def measured(inputs):
    return [
        each
        for at in range(0, len(inputs), 500)
        for each in measure(inputs[at : at + 500], lambda: encoder(MODEL))
    ]


def llmeval():
    questions = {row["question_id"]: row for row in rows("llmeval2/questions.jsonl")}
    with (DATA / "llmeval2/ratings.csv").open(encoding="utf-8") as file:
        people = {
            (row["question_id"], row["model_id"]): float(row["score"]) / float(row["max_score"])
            for row in csv.DictReader(file)
            if row["rater"] == "human"
        }
    for row in rows("llmeval2/answers.jsonl.gz"):
        asked = questions[row["question_id"]]
        judge_input = JudgeInput(asked["question"], str(asked["reference"]), str(row["answer"]))
        yield RatedAnswer(
            asked["category"],
            row["model_id"],
            judge_input,
            people[row["question_id"], row["model_id"]],
        )


def controls(rated):
    """For each question: another question's answer is worth nothing, and the reference all."""
    draw = random.Random(0)
    items = {(row.subject, row.judge_input.question, row.judge_input.reference) for row in rated}
    for subject, question, reference in sorted(items):
        same_subject = [row.judge_input for row in rated if row.subject == subject]
        other = draw.choice([each for each in same_subject if each.question != question])
        yield RatedAnswer(subject, "", JudgeInput(question, reference, other.answer), 0)
        if has_answer(reference):
            yield RatedAnswer(subject, "", JudgeInput(question, reference, reference), 1)


def samples():
    lines = Path(__file__).with_name("judge_samples.jsonl").read_text("utf-8").splitlines()
    for number, row in enumerate(map(json.loads, lines)):
        for at, (answer, score) in enumerate(row["scores"].items()):
            yield RatedAnswer(
                f"samples {number % 5}",
                at,
                JudgeInput(row["question"], row["reference"], answer),
                score / 10,
            )


def main():
    rated = list(llmeval())
    own = list(samples())
    every = [*rated, *controls(rated), *own]
    examples = []
    for (subject, _model, judge_input, share), measures in zip(
        every, measured([row.judge_input for row in every]), strict=True
    ):
        sample = subject.startswith("samples")
        # LLMEval's scale starts at 1 of 3, for a wrong answer.
        share = share if sample else max(0, (3 * share - 1) / 2)
        weight = SAMPLE_WEIGHT if sample else 1
        examples.append(weights.Example(measures, share, judge_input.question, weight))

    def fitted(without):
        kept = [e for row, e in zip(every, examples, strict=True) if row.subject not in without]
        return weights.fit(kept) | {KEY: KEY_WEIGHTS}

    def points(subjects):
        found = fitted(subjects)
        return [
            Point(
                judge_input.question,
                model,
                verdict_on(judge_input, example.measures, found).score,
                share,
            )
            for (subject, model, judge_input, share), example in zip(every, examples, strict=True)
            if subject in subjects and model != ""
        ]

    subjects = sorted({row.subject for row in rated})
    each = correlate([point for subject in subjects for point in points([subject])])
    print(f"Each subject left out in turn: {each}")
    halves = [correlate(points(four)) for four in combinations(subjects, 4)]
    for level in ("text", "system"):
        values = [half[level]["pearson"] for half in halves]
        low, middle, high = np.percentile(values, [0, 50, 100])
        print(
            f"Four fitted, four left out, {level}: Pearson {middle:.3f} ({low:.3f} to {high:.3f})"
        )
    unseen = [point for fold in range(5) for point in points([f"samples {fold}"])]
    print(f"Model-written samples, five-fold: {correlate(unseen)['text']}")
    if "--write" in sys.argv:
        weights.SHIPPED.write_text(json.dumps(fitted([]), indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
