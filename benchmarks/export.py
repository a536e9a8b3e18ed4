"""How fast 100,000 items are exported, beside Label Studio, and in how much memory.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/export.py [--label-studio VENV]

VENV is a virtual environment of its own that has `label-studio`. Run this alone.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from public_data import short_questions
from servers import label_studio, timed_command

from exports.formats import FORMATS

ITEMS = 100_000
REFERENCE = "这座大桥全长55公里，于2018年10月通车，连接香港、珠海和澳门。"


def items():
    for number, row in enumerate(short_questions(ITEMS), 1):
        yield {"id": number, "question": row["question"], "reference": REFERENCE}


def their_seconds(venv, folder):
    """Tasks with the same fields, and no annotations, which would slow it further."""
    with label_studio(venv, folder) as studio:
        project = studio.new_project()
        studio.post(f"projects/{project}/import", json=list(items())).raise_for_status()
        params = {"exportType": "JSON", "download_all_tasks": "true"}
        seconds, reply = studio.timed("GET", f"projects/{project}/export", params=params)
        assert len(reply.json()) == ITEMS
        return seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    venv = parser.parse_args().label_studio
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measured = {}
        with (folder / "items.jsonl").open("w") as file:
            file.writelines(f"{json.dumps(item)}\n" for item in items())
        command = [sys.executable, "-m", "benchwright", "--home", folder / "home"]
        subprocess.run([*command, "init", "p"], check=True, capture_output=True)
        seconds, peak, _result = timed_command([*command, "adopt", "p", "1", file.name, "--json"])
        print(f"adopt: {seconds:.1f} s, {peak:.0f} MB", flush=True)
        for format in FORMATS:
            export = ["export", "p", "1", "--format", format, "--out", folder / format, "--json"]
            *measured[format], result = timed_command([*command, *export])
            assert result["items"] == ITEMS, result
        # Afterwards: a child's peak memory is at least its parent's at the fork.
        theirs = their_seconds(venv.resolve(), folder) if venv else None
    if theirs:
        print(f"Label Studio: {theirs:.0f} s")
    for format, (seconds, peak) in measured.items():
        ratio = f", {theirs / seconds:.1f} times as fast" if theirs else ""
        print(f"{format}: {seconds:.1f} s, {peak:.0f} MB{ratio}")


if __name__ == "__main__":
    main()
