"""Whether a fine-tuned cross-encoder would be a better method for `judge fit` than its weights.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/cross_encoder.py

Both learn from LLMEval-2's annotators on three quarters of the questions, and are measured on the
rest. The weights start from a fit that has not seen those either. The cross-encoder learns in
bfloat16, which is very slow on a processor that lacks it.
"""

import random
import time

import torch
from fit_judge import MODEL, examples_of, fit, llmeval, measured
from sentence_transformers import CrossEncoder

from benchwright.judging.builtin.scoring import verdict_on
from evaluation.agreement.correlation import Point, correlate

BATCH = 16
TOKENS = 160


def pair_of(row):
    question, reference, answer, _by_model = row.judge_input
    return f"{question[-40:]} {reference[:100]}", answer


def fine_tuned(train):
    torch.manual_seed(0)
    judge = CrossEncoder(MODEL, num_labels=1, max_length=TOKENS)
    network = judge.model.train()
    # The token table is four fifths of the model, and too large to learn from so few answers.
    network.get_input_embeddings().requires_grad_(False)
    optimiser = torch.optim.AdamW(network.parameters(), lr=5e-5)
    steps = range(0, len(train), BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
    for at in steps:
        batch = train[at : at + BATCH]
        texts = map(list, zip(*map(pair_of, batch), strict=True))
        tokens = judge.tokenizer(
            *texts, padding=True, truncation=True, max_length=TOKENS, return_tensors="pt"
        )
        targets = torch.tensor([row.share for row in batch], dtype=torch.float32)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(**tokens).logits[:, 0].float()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return judge


def main():
    rated = list(llmeval())
    chance = random.Random(0)
    questions = sorted({row.judge_input.question for row in rated})
    held_out = set(chance.sample(questions, len(questions) // 4))
    train = [row for row in rated if row.judge_input.question not in held_out]
    test = [row for row in rated if row.judge_input.question in held_out]

    def report(name, scores, started):
        points = [
            Point(row.judge_input.question, row.model, float(score), row.rating)
            for row, score in zip(test, scores, strict=True)
        ]
        print(f"{name}, in {time.perf_counter() - started:.0f} s: {correlate(points)}", flush=True)

    started = time.perf_counter()
    judge = fine_tuned(chance.sample(train, len(train)))
    report("Cross-encoder", judge.predict(list(map(pair_of, test))), started)
    started = time.perf_counter()
    weights = fit(examples_of(train))
    inputs = [row.judge_input for row in test]
    pairs = zip(inputs, measured(inputs), strict=True)
    report("Weights", [verdict_on(*pair, weights).score for pair in pairs], started)


if __name__ == "__main__":
    main()
