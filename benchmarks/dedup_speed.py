"""How fast `dedup` is, beside sentence-transformers' paraphrase_mining and SemHash.

    .venv/bin/pip install semhash==0.5.0
    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/dedup_speed.py [--fast] [CASE ...]

The cases are 20k, 100k, arena, and million, which is `--fast` alone beside a tenth of its rows.
Each contender is a whole process, from its start to its exit. All four cases take most of an hour
on two cores. Run this alone.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from public_data import rows
from teams import new_product, services, write_log

from benchwright.embedding.checkpoint import open_checkpoint
from benchwright.settings import EMBEDDING_MODEL

READ = """
import json, sys
texts = [json.loads(line)["question"] for line in open(sys.argv[1], encoding="utf-8")]
"""
MINING = f"""{READ}
from sentence_transformers import SentenceTransformer, util
util.paraphrase_mining(SentenceTransformer(sys.argv[2], local_files_only=True), texts)
"""
# The same token table as `--fast`, loaded the same way. It does not pay for word segmentation.
SEMHASH = f"""{READ}
from semhash import SemHash
from benchwright.embedding import encoder

class Table:
    def encode(self, inputs, **options):
        return encoder(sys.argv[2]).table.look_up(inputs)[0]

SemHash.from_records(texts, model=Table()).self_deduplicate()
"""


def timed(*arguments, environment=None):
    """Seconds and peak MB of a Python process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, *arguments], stdout=log, stderr=log, env=environment
        )
        _pid, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        log.seek(0)
        output = log.read().decode()
    assert status == 0, output
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output.strip().rpartition("\n")[2]


def compare(case, texts, folder, only_fast):
    log = folder / "log.jsonl"
    home = folder / "home"
    log.write_text("".join(json.dumps({"question": text}) + "\n" for text in texts), "utf-8")
    timed("-m", "benchwright", "--home", home, "init", "p")
    ingest = timed("-m", "benchwright", "--home", home, "ingest", "p", log)[0]
    print(f"{case}: ingest {ingest:.1f} s", flush=True)
    contests = [(["--fast"], "SemHash", SEMHASH), ([], "paraphrase_mining", MINING)]
    for flags, rival, program in contests[: 1 if only_fast else 2]:
        ours = []
        theirs = []
        # A run of a few seconds is at the mercy of the machine's other work.
        for turn in range(3 if flags and case == "20k" else 1):
            copy = shutil.copytree(home, folder / f"{rival}{turn}")
            ours.append(timed("-m", "benchwright", "--home", copy, "dedup", "p", *flags))
            theirs.append(timed("-c", program, log, EMBEDDING_MODEL))
        seconds, peak, said = statistics.median(ours)
        print(
            f"  {' '.join(['dedup', *flags])}: {seconds:.1f} s, {peak:.0f} MB. {said}", flush=True
        )
        if theirs:
            other, peak, _said = statistics.median(theirs)
            print(
                f"  {rival}: {other:.1f} s, {peak:.0f} MB; {other / seconds:.1f} times ours",
                flush=True,
            )


def spliced(real, count):
    """The real questions, and as many more from the start of one and the end of another."""
    chance = random.Random(0)
    texts = dict.fromkeys(real)
    by_script = {
        is_ascii: [t for t in real if t.isascii() == is_ascii] for is_ascii in (True, False)
    }
    while len(texts) < count:
        one = chance.choice(real)
        other = chance.choice(by_script[one.isascii()])
        joint = " " if one.isascii() else ""
        first, second = (text.split() if joint else list(text) for text in (one, other))
        texts[joint.join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
    return chance.sample(list(texts), count)


def million(real, folder):
    texts = spliced(real, 1_000_000)
    times = []
    for count in (100_000, 1_000_000):
        with services() as running:
            product = new_product(folder / str(count)).use(*running)
            product.run("init", "p")
            log = write_log(folder / "log.jsonl", ({"question": text} for text in texts[:count]))
            product.run("ingest", "p", log)
            dedup = ("-m", "benchwright", "dedup", "p", "--fast")
            seconds, peak, said = timed(*dedup, environment=product.environment)
        times.append(seconds)
        print(f"{count:,}: {seconds:.0f} s, {peak:.0f} MB. {said}", flush=True)
    print(f"That is {times[1] / times[0]:.1f} times as long.")


def main():
    short = [row["question"] for row in rows("queries/short-250k.jsonl.gz")]
    cases = {f"{size}k": short[: size * 1000] for size in (20, 100)}
    cases["arena"] = [row["prompt"] for row in rows("queries/arena-hard.jsonl")]
    parser = argparse.ArgumentParser()
    parser.add_argument("--fast", action="store_true", help="only --fast and SemHash")
    parser.add_argument("cases", nargs="*", metavar="CASE")
    options = parser.parse_args()
    # So that nobody's time includes the download.
    open_checkpoint(EMBEDDING_MODEL)
    for case in options.cases or [*cases, "million"]:
        with tempfile.TemporaryDirectory() as folder:
            if case == "million":
                million(short, Path(folder))
            else:
                compare(case, cases[case], Path(folder), options.fast)


if __name__ == "__main__":
    main()
