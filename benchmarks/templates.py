"""Dedup, classify and topics on AlignBench's questions, bare and behind a long template.

BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/templates.py
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from public_data import rows

RULES = " ".join(f"Rule {n}: answer plainly, and never promise item {n}." for n in range(60))
CHINESE_RULES = "".join(f"第{n}条：回答要简明，不得承诺赠送第{n}号商品。" for n in range(120))
TEMPLATES = {
    "Bare": "",
    "Behind 2,500 English characters": f"{RULES[:2488]}\n\nQuestion: ",
    "Behind 2,500 Chinese ones, with no break": CHINESE_RULES[:2500],
}


def measure(template):
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            command = [sys.executable, "-m", "benchwright", "--home", home, *arguments, "--json"]
            lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
            return [json.loads(line) for line in lines]

        log = Path(home, "log.jsonl")
        with log.open("w", encoding="utf-8") as file:
            for row in rows("alignbench/v1.1.jsonl"):
                print(json.dumps(row | {"question": template + row["question"]}), file=file)
        run("init", "p", "--taxonomy", "alignbench")
        run("ingest", "p", log)
        run("dedup", "p")
        queries = {row["id"]: row for row in run("queries", "p")}
        merged = [
            (queries[row["duplicate_of"]]["source_id"], row["source_id"])
            for row in queries.values()
            if row["duplicate_of"]
        ]
        (classified,) = run("classify", "p")
        (found,) = run("topic", "find", "p")
        return f"accuracy {classified['accuracy']}, topics {len(found['topics'])}, merged {merged}"


if __name__ == "__main__":
    for name, template in TEMPLATES.items():
        print(f"{name}: {measure(template)}", flush=True)
