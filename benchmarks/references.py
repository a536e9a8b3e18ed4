"""How well the evidence checks and doubt find flawed references, and how fast the NLI model is.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/references.py [checks|doubt|speed]

The figures are for each file's odd rows, and for all of AlignBench's few.
"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from public_data import DATA, rows

from annotation.checks.text.meaning import claims_in
from benchwright.items.content import ItemContent
from benchwright.judging import votes
from benchwright.settings import NLI_MODEL

CLAIM_SETS = ("fever-symmetric", "ocnli", "fool-me-twice")
PANELS = 50


def labelled_items():
    found = {name: rows(f"evidence/{name}.jsonl") for name in CLAIM_SETS}
    items = {row["question_id"]: row for row in rows("alignbench/v1.1.jsonl")}
    labels = rows("alignbench/evidence-labels.jsonl")
    found["alignbench"] = [items[each["question_id"]] | {"label": each["label"]} for each in labels]
    return found


def checks():
    """Through the product's own commands."""
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            call = [sys.executable, "-m", "benchwright", "--home", home, *map(str, arguments)]
            return subprocess.run(call, check=True, capture_output=True, text=True).stdout

        log = Path(home, "log.jsonl")
        odd = [
            row | {"set": name}
            for name, items in labelled_items().items()
            for row in (items if name == "alignbench" else items[1::2])
        ]
        keys = ("question", "reference", "evidences", "label", "set")
        log.write_text("\n".join(json.dumps({key: row[key] for key in keys}) for row in odd))
        run("init", "p")
        run("ingest", "p", log)
        for options in (["--fast"], []):
            run("audit", "p", *options)
            flagged = defaultdict(list)
            for query in map(json.loads, run("queries", "p").split("\n")[:-1]):
                name = query["metadata"]["set"]
                counted = {"evidence-conflict", "evidence-weak" if name == "alignbench" else ""}
                is_flawed = query["metadata"]["label"] != "supported"
                flagged[name, is_flawed].append(bool(counted & set(query["flags"])))
            for name in (*CLAIM_SETS, "alignbench"):
                caught, alarms = flagged[name, True], flagged[name, False]
                print(
                    f"{name} {options}: caught {fmean(caught):.3f} of {len(caught)}, "
                    f"false alarms {fmean(alarms):.3f} of {len(alarms)}"
                )


def doubt():
    items = rows("mmlu-redux/questions.jsonl")
    with (DATA / "mmlu-redux/replies.csv").open() as file:
        replies = list(csv.DictReader(file))
    wrong = [at for at, row in enumerate(items) if row["error_type"] == "wrong_groundtruth"]
    chance = random.Random(0)
    shares = defaultdict(list)
    for _ in range(PANELS):
        panel = chance.sample(list(replies[0])[1:], 5)
        doubts = _doubts(items, [{name: row[name] for name in panel} for row in replies])
        ranked = sorted(range(len(items)), key=lambda at: (-doubts[at], chance.random()))
        top = set(ranked[: len(items) // 10])
        shares["odd rows"].append(fmean(at in top for at in wrong if at % 2))
        shares["all rows"].append(fmean(at in top for at in wrong))
    for name, values in shares.items():
        print(f"The most doubtful tenth holds {fmean(values):.3f} of the wrong keys in {name}")


def _doubts(items, replies):
    pairs = list(zip(items, replies, strict=True))
    strengths = {
        name: fmean(row["answer"] == said[name] for row, said in pairs) for name in replies[0]
    }
    margins = []
    counts = defaultdict(Counter)
    for row, said in pairs:
        content = ItemContent(
            kind="choice", reference=row["answer"], payload={"options": row["options"]}
        )
        judged = {name: answer == row["answer"] for name, answer in said.items()}
        margins.append(votes.votes_on(content, said, strengths, judged).margin)
        against = margins[-1] > votes.UNITED
        split = not (against or all(judged.values()))
        counts[row["category"]].update(items=1, against=int(against), split=int(split))
    return [
        votes.doubt_from(margin, votes.suspicion_of_category(**counts[row["category"]]))
        for row, margin in zip(items, margins, strict=True)
    ]


def speed():
    found = {}
    for way in ("ours", "pipeline"):
        call = [sys.executable, __file__, "time", way]
        found[way] = json.loads(subprocess.run(call, check=True, capture_output=True).stdout)
        print(way, {name: found[way][name] for name in ("load", "seconds", "peak MB")})
    same = fmean(map(str.__eq__, found["ours"]["labels"], found["pipeline"]["labels"]))
    ratio = found["pipeline"]["seconds"] / found["ours"]["seconds"]
    print(f"{len(found['ours']['labels'])} pairs: {ratio:.1f} times as fast; {same:.1%} agree")


def time_one(way):
    items = [row for items in labelled_items().values() for row in items[1::2][:40]][::2]
    quotes = ([each["quote"] for each in row["evidences"]] for row in items)
    claims = map(
        claims_in, *([row[key] for row in items] for key in ("question", "reference")), quotes
    )
    pairs = [claim.pair for each in claims for claim in each[:3]]
    started = time.perf_counter()
    if way == "ours":
        from benchwright.entailment.model import NliModel

        model = NliModel(NLI_MODEL)
        loaded = time.perf_counter()
        shares = [(one, 1 - one - other, other) for one, other in model.read(pairs)]
        labels = [
            ("entailment", "neutral", "contradiction")[each.index(max(each))] for each in shares
        ]
    else:
        from transformers import pipeline

        # In the checkpoint's own half precision, a processor is slower still.
        plain = pipeline("text-classification", NLI_MODEL, dtype="float32")
        loaded = time.perf_counter()
        labels = [each["label"] for each in plain([{"text": a, "text_pair": b} for a, b in pairs])]
    figures = {
        "load": round(loaded - started, 1),
        "seconds": round(time.perf_counter() - loaded, 2),
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    print(json.dumps({**figures, "labels": labels}))


if __name__ == "__main__":
    if sys.argv[1:2] == ["time"]:
        time_one(sys.argv[2])
    else:
        for part in (checks, doubt, speed):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()
