"""Whether the questions that `difficulty` keeps make a better benchmark for other models.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/difficulty_quality.py [hardest] [...]
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np
from public_data import DATA, rows

from benchwright.embedding.encoder import encoder
from benchwright.judging import builtin
from benchwright.judging.builtin import scoring
from benchwright.judging.builtin.features import JudgeInput
from benchwright.judging.consensus import consensus
from benchwright.settings import EMBEDDING_MODEL
from curation.difficulty import selection

PANEL = ["GPT3.5", "chatglm", "xunfei"]
DRAWS = 200


def llmeval2():
    """The questions, the models, and each rater's scores as questions by models."""
    questions = rows("llmeval2/questions.jsonl")
    scores = defaultdict(dict)
    with (DATA / "llmeval2/ratings.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            share = float(row["score"]) / float(row["max_score"])
            scores[row["rater"]][row["question_id"], row["model_id"]] = share
    models = sorted({model for _question, model in scores["human"]})
    tables = {
        rater: np.array(
            [[own.get((q["question_id"], m), np.nan) for m in models] for q in questions]
        )
        for rater, own in scores.items()
    }
    return questions, models, tables


def separability(scores):
    """The share of pairs of models whose 95% intervals do not overlap."""
    means = np.nanmean(scores, 0)
    reach = 1.96 * np.nanstd(scores, 0, ddof=1) / np.sqrt((~np.isnan(scores)).sum(0))
    pairs = combinations(range(len(means)), 2)
    return np.mean([abs(means[a] - means[b]) > reach[a] + reach[b] for a, b in pairs])


def hardest():
    """Through the commands, with half of each category kept."""
    questions, models, tables = llmeval2()
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            call = [sys.executable, "-m", "benchwright", "--home", home, *arguments]
            return subprocess.run(call, check=True, capture_output=True, text=True).stdout

        run("init", "p")
        run("ingest", "p", DATA / "llmeval2/questions.jsonl")
        run("record", "p", DATA / "llmeval2/answers.jsonl.gz", DATA / "llmeval2/ratings.csv")
        for by in ("hardest", "separating"):
            run("difficulty", "p", "--models", ",".join(PANEL), "--judge", "gpt-4", "--by", by)
            listed = map(json.loads, run("queries", "p").rstrip().split("\n"))
            kept = {row["source_id"] for row in listed if not row["dropped"]}
            chosen = [question["question_id"] in kept for question in questions]
            outside = tables["human"][chosen][:, ~np.isin(models, PANEL)]
            print(f"{by}: mean {np.nanmean(outside):.3f}, separability {separability(outside):.2f}")


def compare(name, judged, truth, categories):
    random = np.random.default_rng(0)
    found = defaultdict(list)
    for _draw in range(DRAWS):
        order = random.permutation(judged.shape[1])
        panel = order[:5]
        outside = order[5:]
        scores = {
            at: dict(zip(map(str, panel), row, strict=True))
            for at, row in enumerate(judged[:, panel].tolist())
            if not np.isnan(row).any()
        }
        strengths = selection.strengths_of(scores.values())
        tiebreaks = {at: str(random.random()) for at in scores}
        measured = [
            selection.Scored(
                id=at,
                category=categories[at],
                difficulty=selection.difficulty_of(own, strengths),
                separation=selection.separation_of(own, strengths),
                tiebreak=tiebreaks[at],
            )
            for at, own in scores.items()
        ]
        blind = [selection.Scored(at, categories[at], 0, 0, tiebreaks[at]) for at in scores]
        for rule, pool in (("random", blind), ("hardest", measured), ("separating", measured)):
            kept = sorted(selection.choose(pool, 0.2, rule))
            found[rule].append(separability(truth[kept][:, outside]))
    for rule, values in found.items():
        ratio = np.mean(values) / np.mean(found["random"])
        print(f"{name}, {rule}: {np.mean(values):.3f}, {ratio:.2f} times random")


def separating():
    """Random panels of five, a fifth kept, and separability among the models outside the panel."""
    questions, _models, tables = llmeval2()
    compare("LLMEval-2", tables["gpt-4"], tables["human"], [q["category"] for q in questions])
    with (DATA / "judging/wildbench-scores.csv").open(encoding="utf-8", newline="") as file:
        cells = [row[1:] for row in csv.reader(file)][1:]
    scores = np.array([[float(cell or "nan") / 10 for cell in row] for row in cells])
    compare("WildBench", scores, scores, [""] * len(scores))


@cache
def judged(*texts):
    return scoring.score([JudgeInput(*texts)], lambda: encoder(EMBEDDING_MODEL))[0].score


def suspects():
    """How often `suspect-reference` is raised where people rated the whole panel right."""
    questions, models, tables = llmeval2()
    answers = defaultdict(dict)
    for row in rows("llmeval2/answers.jsonl.gz"):
        answers[row["question_id"]][row["model_id"]] = str(row["answer"])
    random = np.random.default_rng(0)
    flagged = defaultdict(list)
    for at, row in enumerate(questions):
        given = answers[row["question_id"]]
        human_scores = zip(models, tables["human"][at], strict=True)
        right = [model for model, score in human_scores if score >= 0.9 and model in given]
        for _draw in range(10 if len(right) >= 3 else 0):
            texts = [given[model] for model in random.choice(right, 3, replace=False)]
            for kind, source in (("its own", row), ("another question's", questions[at - 1])):
                question = row["question"]
                reference = str(source["reference"])
                scores = [judged(question, reference, text) for text in texts]
                failing = max(scores) <= builtin.MAX_SCORE / 2
                flagged[kind].append(failing and bool(consensus(question, reference, texts)))
    for kind, values in flagged.items():
        print(f"Flagged with {kind} reference: {np.mean(values):.1%}")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (hardest, separating, suspects)}
    for name in sys.argv[1:] or measures:
        measures[name]()
