"""How well `trend` places a model on a new version, and how often `gate` decides rightly.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/living.py [SEED]
"""

import csv
import sys

import numpy as np
from difficulty_quality import llmeval2
from public_data import DATA, rows

from evaluation.gate.limits import holds_overall
from evaluation.leaderboard.statistics import Layout, mean
from evaluation.trend.linking import Link, Placed, interval_of, place

DRAWS = 200
ANCHORS = 4
GATE_ITEMS = 500
GATE_DRAWS = 500


def cells(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return [row[1:] for row in csv.reader(file)][1:]


def tables():
    """Scores out of 10, with a row for each model, and each item's category."""
    wildbench = [
        [float(cell or "nan") for cell in row] for row in cells("judging/wildbench-scores.csv")
    ]
    mmlu = rows("mmlu-redux/questions.jsonl")
    keys = [[row["answer"]] for row in mmlu]
    questions, _models, ratings = llmeval2()
    return {
        "LLMEval-2": (10 * ratings["human"].T, [row["category"] for row in questions]),
        "WildBench": (np.array(wildbench).T, [""] * len(wildbench)),
        "MMLU-Redux": (
            10.0 * (np.array(cells("mmlu-redux/replies.csv")) == keys).T,
            [row["category"] for row in mmlu],
        ),
    }


def two_versions(scores, chance):
    """The first has half of the items. The second keeps a fifth, and adds the harder others."""
    first, others = np.array_split(chance.permutation(scores.shape[1]), 2)
    kept = first[: len(first) // 5]
    panel = chance.choice(len(scores), 3, replace=False)
    hardest = np.argsort(mean(scores[panel][:, others], 0), kind="stable")
    return first, np.concatenate([kept, others[hardest[: len(others) // 2]]]), len(kept)


def linking(name, scores, categories, chance):
    errors = {"as it was": [], "shifted": [], "linked": []}
    held = []
    widths = []
    for _draw in range(DRAWS):
        first, second, kept = two_versions(scores, chance)
        anchors, others = np.split(chance.permutation(len(scores)), [ANCHORS])
        old = scores[:, first]
        new = scores[:, second]
        weights = np.full(len(second), 1 / len(second))
        labels = ([categories[at] for at in items] for items in (first, second))
        link = Link(old[anchors], new[anchors], *labels, {at: at for at in range(kept)}, weights)
        shift = np.mean(mean(new[anchors], 1) - mean(old[anchors], 1))
        for model in others:
            truth = mean(new[model], 0)
            placed = place(Placed(old[model]), link)
            estimate = mean(placed.scores, 0)
            low, high = interval_of(estimate, placed)
            errors["as it was"].append(mean(old[model], 0) - truth)
            errors["shifted"].append(mean(old[model], 0) + shift - truth)
            errors["linked"].append(estimate - truth)
            held.append(low <= truth <= high)
            widths.append((high - low) / 2)
    off = ", ".join(f"{way} {np.abs(each).mean():.3f}" for way, each in errors.items())
    print(f"{name}: off by: {off}. Intervals of ±{np.mean(widths):.2f} hold {np.mean(held):.1%}.")


def gating(scores, chance):
    """The gaps are those between two of WildBench's models, moved to the wanted true mean."""
    layout = Layout.of([""] * GATE_ITEMS, {})
    for drop in (0, 1):
        passed = []
        for _draw in range(GATE_DRAWS):
            one, other = scores[chance.choice(len(scores), 2, replace=False)]
            gaps = (one - other)[~np.isnan(one - other)]
            drawn = chance.choice(gaps - gaps.mean() - drop, GATE_ITEMS)
            passed.append(holds_overall(drawn, layout, 0.5).passed)
        print(f"A model that is {drop} worse passes {np.mean(passed):.1%} of the time.")


if __name__ == "__main__":
    chance = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 1)
    found = tables()
    for name, (scores, categories) in found.items():
        linking(name, scores, categories, chance)
    gating(found["WildBench"][0], chance)
