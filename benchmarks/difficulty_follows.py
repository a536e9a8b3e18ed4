"""How well `builtin`'s difficulty follows people, and what a thrifty run saves and loses.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/difficulty_follows.py [people|thrifty]
"""

import csv
import random
import sys
from collections import defaultdict
from statistics import fmean

import fit_judge
import numpy as np
from difficulty_quality import llmeval2
from public_data import DATA, rows

from benchwright.embedding import encoder
from benchwright.judging.builtin import scoring
from benchwright.judging.builtin.features import has_answer
from benchwright.judging.creative import is_creative
from curation.difficulty import selection

PANELS = 6
DRAWS = 60
KEEP = 0.2


def people():
    """Pearson's correlation with people's mean rating of the other models, within each subject.

    Each subject is scored with weights that were fitted without it.
    """
    rated = list(fit_judge.llmeval())
    unseen = fit_judge.without_each_subject(fit_judge.all_examples(rated))
    questions = fit_judge.by_question(rated)
    models = sorted(questions[0].keys() - {fit_judge.DRAFTER})
    # No model is on two of the panels.
    order = random.Random(0).sample(models, 3 * PANELS)
    found = defaultdict(lambda: defaultdict(list))
    for panel in (order[at::PANELS] for at in range(PANELS)):
        for subject in sorted({row.subject for row in rated}):
            own = [each for each in questions if each[panel[0]].subject == subject]
            own = [each for each in own if not is_creative(each[panel[0]].judge_input.question)]
            wanted = [fmean(each[m].rating for m in models if m not in panel) for each in own]
            for basis, scores in _scores(own, panel, unseen[subject]).items():
                found[basis][subject].append(np.corrcoef(scores, wanted)[0, 1])
    for basis, subjects in found.items():
        means = {subject: round(fmean(values), 2) for subject, values in subjects.items()}
        print(f"{basis}: {fmean(map(fmean, subjects.values())):.3f} {means}")


def _scores(questions, panel, weights):
    """For each basis, the panel's mean score on each question."""
    means = (lambda: encoder(fit_judge.MODEL), fit_judge.read, weights)
    answers = [(each[member], each) for each in questions for member in panel]
    by_panel = [
        scoring.PanelInput(
            row.judge_input.question,
            row.judge_input.answer,
            [others[member].judge_input.answer for member in panel if member != row.model],
        )
        for row, others in answers
    ]
    drafts = [fit_judge.against(row, others[fit_judge.DRAFTER]) for row, others in answers]
    alone = scoring.against_panel(by_panel, *means)
    referenced = scoring.score([row.judge_input for row, _others in answers], *means)
    verdicts = {
        "The panel alone": alone,
        "GPT-4's answers as drafts": scoring.score(drafts, *means),
        "The true references": [
            own if has_answer(row.judge_input.reference) else agreed
            for (row, _others), own, agreed in zip(answers, referenced, alone, strict=True)
        ],
    }
    return {
        basis: np.reshape([each.score for each in found], (-1, len(panel))).mean(axis=1)
        for basis, found in verdicts.items()
    }


def thrifty():
    _questions, _models, tables = llmeval2()
    _compare("LLMEval-2", tables["gpt-4"], tables["human"])
    with (DATA / "judging/wildbench-scores.csv").open(encoding="utf-8", newline="") as file:
        cells = [row[1:] for row in csv.reader(file)][1:]
    scores = np.array([[float(cell or "nan") / 10 for cell in row] for row in cells])
    _compare("WildBench", scores, scores)
    keys = [[row["answer"]] for row in rows("mmlu-redux/questions.jsonl")]
    with (DATA / "mmlu-redux/replies.csv").open(encoding="utf-8", newline="") as file:
        right = 1.0 * (np.array([row[1:] for row in csv.reader(file)][1:]) == keys)
    _compare("MMLU-Redux", right, right)


def _compare(name, judged, truth):
    """The gain is how much harder than the average the other models find what is kept."""
    chance = np.random.default_rng(0)
    calls = []
    gains = defaultdict(list)
    for _draw in range(DRAWS):
        panel, outside = np.split(chance.permutation(judged.shape[1]), [5])
        complete = ~np.isnan(judged[:, panel]).any(axis=1)
        scores = judged[complete][:, panel]
        others = np.nanmean(truth[complete][:, outside], axis=1)
        tiebreaks = list(map(str, chance.random(len(scores))))
        stopped = _stopped_early(scores, tiebreaks)
        calls.append(fmean(stopped.get(at, 5) for at in range(len(scores))) / 5)
        for way, asked in (("full", {}), ("thrifty", stopped)):
            kept = sorted(selection.choose(_ranked(scores, 5, asked, tiebreaks), KEEP))
            gains[way].append(others.mean() - others[kept].mean())
    share = fmean(gains["thrifty"]) / fmean(gains["full"])
    print(f"{name}: {fmean(calls):.3f} of the calls keep {share:.3f} of the gain")


def _stopped_early(scores, tiebreaks):
    stopped = {}
    for asked in range(1, 5):
        share = selection.share_to_ask(KEEP, 5, asked)
        running = selection.still_in_the_running(_ranked(scores, asked, stopped, tiebreaks), share)
        stopped = dict.fromkeys(set(range(len(scores))) - running, asked) | stopped
    return stopped


def _ranked(scores, asked, stopped, tiebreaks):
    so_far = (1 - scores[:, :asked].mean(axis=1)).round(6).tolist()
    return [
        selection.Scored(at, "", difficulty, 0, tiebreaks[at], answers=stopped.get(at))
        for at, difficulty in enumerate(so_far)
    ]


if __name__ == "__main__":
    for part in (people, thrifty):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
