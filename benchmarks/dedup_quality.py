"""How well `dedup` merges and reviews, and what each of its shortcuts loses.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/dedup_quality.py [commands] [shortcuts]

Each pair file is one log. The figures are for its odd rows; the fitting used the even ones.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from public_data import PAIR_SETS, rows

from benchwright.embedding import Encoder
from benchwright.settings import EMBEDDING_MODEL
from curation.dedup.comparing import Method
from curation.dedup.folding import exact_key
from curation.dedup.matching import find_matches


def report(title, same, kept_as, asked):
    """`kept_as` has, for each pair, the two queries that stand for its sides."""
    same = np.array(same)
    merged = np.array([a == b for a, b in kept_as])
    found = merged | [(a, b) in asked or (b, a) in asked for a, b in kept_as]
    print(
        f"{title}: merges {same[merged].mean():.3f} / {merged[same].mean():.3f}; merged or asked: "
        f"{found[same].mean():.1%} of true pairs, {found[~same].mean():.1%} of the others",
        flush=True,
    )


def commands():
    for name in PAIR_SETS:
        pairs = rows(f"pairs/{name}.jsonl")
        for flags in ([], ["--fast"]):
            queries = through_the_product([pair[side] for pair in pairs for side in "ab"], flags)
            kept = [query["duplicate_of"] or query["id"] for query in queries]
            asked = {(query["id"], other) for query in queries for other in query["similar_to"]}
            same = [pair["same"] for pair in pairs]
            sides = list(zip(kept[::2], kept[1::2], strict=True))
            report(" ".join([name, *flags]), same[1::2], sides[1::2], asked)


def through_the_product(texts, flags):
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            command = [sys.executable, "-m", "benchwright", "--home", home, *arguments]
            return subprocess.run(command, check=True, capture_output=True).stdout

        log = Path(home, "log.jsonl")
        log.write_text("".join(json.dumps({"question": text}) + "\n" for text in texts), "utf-8")
        run("init", "p")
        run("ingest", "p", log)
        run("dedup", "p", *flags)
        queries = [json.loads(line) for line in run("queries", "p").splitlines()]
    assert len(queries) == len(texts)
    return queries


def shortcuts():
    """On the odd rows alone, as full precision is slow. The matcher is called directly."""
    quantised = Encoder(EMBEDDING_MODEL)
    full = Encoder(EMBEDDING_MODEL, reference=True)
    for name in PAIR_SETS[:2]:
        pairs = rows(f"pairs/{name}.jsonl")[1::2]
        first = {}
        sides = [[first.setdefault(exact_key(p[side]), p[side]) for side in "ab"] for p in pairs]
        texts = list(first.values())
        same = [pair["same"] for pair in pairs]
        precise, rough = (remembered(model, texts) for model in (full, quantised))
        near = np.array([np.dot(*precise(two)) >= 0.9 for two in sides])
        print(f"{name}, cosine 0.90: {np.mean(same, where=near):.3f} / {near[same].mean():.3f}")
        exact = {"index": False, "embed_all": True}
        for title, method in {
            "no shortcut": Method(quantised, precise, first_pass=False, **exact),
            "+ int8": Method(quantised, rough, first_pass=False, **exact),
            "+ neighbours by token table": Method(quantised, rough, **exact),
            "+ index": Method(quantised, rough, embed_all=True),
            "+ reading only what is in doubt": Method(quantised, rough),
            "--fast": Method(quantised, None),
        }.items():
            matches = find_matches(texts, method)
            kept = {texts[pair.second]: texts[pair.first] for pair in matches.merges}
            asked = {(texts[pair.first], texts[pair.second]) for pair in matches.reviews}
            report(f"  {title}", same, [[kept.get(t, t) for t in two] for two in sides], asked)


def remembered(model, texts):
    vectors = dict(zip(texts, model.encode(texts), strict=True))
    return lambda some: np.array([vectors[text] for text in some])


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (commands, shortcuts)}
    for measure in sys.argv[1:] or measures:
        measures[measure]()
