"""How `ingest` grows with long requests, and whether short rows are as fast as in another version.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/conversations.py [--against CHECKOUT]

CHECKOUT is a folder with another version's code. Run this alone.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from public_data import rows, short_questions
from servers import timed_command

ROUNDS = 5
SYSTEM = " ".join(
    f"Rule {number}: answer plainly, and send hard cases to help@shop.org." for number in range(33)
)[:2048]


def requests(count):
    """Five real questions each. The four replies between them are 400 characters of real ones."""
    questions = iter(row["question"] for row in short_questions(5 * count))
    answers = [row["answer"] for row in rows("conversations/multichallenge-answers.jsonl")]
    text = "\n".join(answers)
    chance = random.Random(0)
    for number in range(count):
        messages = [{"role": "system", "content": SYSTEM}]
        for _turn in range(5):
            start = chance.randrange(len(text) - 400)
            messages.append({"role": "user", "content": next(questions)})
            messages.append({"role": "assistant", "content": text[start : start + 400]})
        yield {"id": f"r{number}", "messages": messages[:-1]}


def write(path, log_rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in log_rows)
    return path


def ingest(log, count, checkout):
    """Seconds, peak MB, and the MB that the home grew by."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["PYTHONPATH"] = str(checkout)
        command = [sys.executable, "-P", "-m", "benchwright", "--home", home]
        subprocess.run([*command, "init", "p"], check=True, capture_output=True)
        before = size_of(home)
        seconds, peak, result = timed_command([*command, "ingest", "p", log, "--json"])
        assert result["added"] == count, result
        return seconds, peak, size_of(home) - before


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    other = parser.parse_args().against
    here = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as scratch:
        for count in (2000, 20_000):
            log = write(Path(scratch, "requests.jsonl"), requests(count))
            seconds, peak, home = ingest(log, count, here)
            print(
                f"{count:,} requests, {log.stat().st_size / 1e6:.1f} MB: {seconds:.1f} s, "
                f"peak {peak:.0f} MB, home {home:.1f} MB",
                flush=True,
            )
        if other:
            log = write(Path(scratch, "short.jsonl"), short_questions(100_000))
            times = {here: [], other.resolve(): []}
            for _round in range(ROUNDS):
                for checkout, taken in times.items():
                    taken.append(ingest(log, 100_000, checkout)[0])
            ours, theirs = map(statistics.median, times.values())
            print(f"100,000 short rows: {ours:.1f} s against {theirs:.1f} s: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
