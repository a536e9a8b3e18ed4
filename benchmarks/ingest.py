"""How fast `ingest` is, beside Label Studio, and how it grows.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/ingest.py [--label-studio VENV]

VENV is a virtual environment of its own that has `label-studio`. Run this alone.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from public_data import short_questions
from servers import label_studio, timed_command

SMALL = 100_000
LARGE = 1_000_000
ROUNDS = 3


def ingest(log, count):
    """Seconds and peak MB of the whole command, from its start to its exit."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "benchwright", "--home", home]
        subprocess.run([*command, "init", "p"], check=True, capture_output=True)
        seconds, peak, result = timed_command([*command, "ingest", "p", log, "--json"])
    assert result["added"] == count, result
    assert result["redacted"] > count / 60, result
    return seconds, peak


def import_seconds(studio):
    """The server's start is not counted."""
    project = studio.new_project()
    body = list(short_questions(SMALL))
    seconds, reply = studio.timed("POST", f"projects/{project}/import", json=body)
    assert reply.json()["task_count"] == SMALL
    return seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    venv = parser.parse_args().label_studio
    with tempfile.TemporaryDirectory() as scratch:
        logs = {count: Path(scratch, f"{count}.jsonl") for count in (SMALL, LARGE)}
        for count, log in logs.items():
            with log.open("w", encoding="utf-8") as file:
                file.writelines(
                    json.dumps(row, ensure_ascii=False) + "\n" for row in short_questions(count)
                )
        small = statistics.median(ingest(logs[SMALL], SMALL)[0] for _ in range(ROUNDS))
        print(f"{SMALL:,} rows: {small:.1f} s, {SMALL / small:,.0f} rows/s", flush=True)
        if venv:
            with label_studio(venv.resolve(), Path(scratch)) as studio:
                theirs = statistics.median(import_seconds(studio) for _ in range(ROUNDS))
            print(
                f"Label Studio: {theirs:.1f} s; ours is {theirs / small:.1f} times its rate",
                flush=True,
            )
        large, peak = ingest(logs[LARGE], LARGE)
        print(f"{LARGE:,} rows: {large:.1f} s, {large / small:.1f} times as long, {peak:.0f} MB")


if __name__ == "__main__":
    main()
