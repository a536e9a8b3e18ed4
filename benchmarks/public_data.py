"""The public files that the benchmarks read. docs/figures.md lists them."""

import gzip
import json
import os
from itertools import cycle, islice
from pathlib import Path

DATA = Path(os.environ["BENCHWRIGHT_TEST_DATA"])
PAIR_SETS = ("lcqmc", "qqp", "oppo")


def rows(name):
    with (gzip.open if name.endswith(".gz") else open)(DATA / name, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def short_questions(count):
    """Real ones, each with an id. One in fifty is given personal data."""
    questions = [row["question"] for row in rows("queries/short-250k.jsonl.gz")]
    for number, question in enumerate(islice(cycle(questions), count)):
        contact = f" 139{number:08} or u{number}@example.org" if number % 50 == 0 else ""
        yield {"id": f"q{number}", "question": question + contact}
