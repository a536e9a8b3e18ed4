"""The public files that the benchmarks read. docs/figures.md lists them."""

import gzip
import json
import os
from pathlib import Path

DATA = Path(os.environ["BENCHWRIGHT_TEST_DATA"])
PAIR_SETS = ("lcqmc", "qqp", "oppo")


def rows(name):
    with (gzip.open if name.endswith(".gz") else open)(DATA / name, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]
