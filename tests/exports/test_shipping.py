"""An export's scorer is whole: it scores where neither Benchwright nor Django can be imported."""

import json
import subprocess
import sys
from pathlib import Path

from benchwright.items.kinds import ITEM_KINDS
from exports.formats import shipping

CASES = Path(__file__).parents[1] / "cases"
_PROGRAM = """
import json, sys
from importlib import import_module

package, modules, attempts = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(["benchwright", "curation", "exports", "django"]))
sys.path.append(".")
for module in modules:
    import_module(f"{package}.{module}")
scores = import_module(f"{package}.exports.formats.scoring.scores")
import_module(f"{package}.exports.formats.scoring.unconfined").replace_bubblewrap()
scores.prepare_short_answers()
print(json.dumps([scores.check(scores.item_of(item), reply).score for item, reply in attempts]))
"""


def test_the_shipped_modules_mark_the_known_cases_alone(tmp_path):
    task = "exports.formats.scoring.inspect_task"
    sources = shipping.sources_of("exports.formats.scoring.harness", task)
    assert sources.libraries.isdisjoint(["django", "numpy", "torch"])
    package = shipping.ship(sources, tmp_path)
    paths = [name.removesuffix(".py") for name in sources.files if name.endswith(".py")]
    # Only Inspect's own task needs Inspect.
    modules = {path.removesuffix("/__init__").replace("/", ".") for path in paths} - {task}

    rows = list(map(json.loads, (CASES / "marking.jsonl").read_text("utf-8").splitlines()))
    attempts = []
    for row in rows:
        payload = {name: row[name] for name in ("options", "tests") if name in row}
        reference = row.get("reference") or row["answer"]
        reference, payload = ITEM_KINDS[row["kind"]].from_file(row["question"], reference, payload)
        labels = dict.fromkeys(["question_id", "category", "subcategory"], "")
        item = {**row, **labels, "reference": reference, "payload": payload}
        attempts.append((item, row["reply"]))

    ran = subprocess.run(
        [sys.executable, "-I", "-c", _PROGRAM],
        input=json.dumps([package, sorted(modules), attempts]),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == [10 * (row["expected"] == "right") for row in rows]
