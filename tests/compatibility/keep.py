"""Keep what this version makes, for later versions to be tested on. Run it once for a release:

    .venv/bin/python -m tests.compatibility.keep

The questions and answers are the demo's model-written samples.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import django

KEPT = Path(__file__).with_name("kept")
DEMO = Path(__file__).parents[2] / "fixtures/demo"
ROAD = f"""
    init p --taxonomy alignbench
    user add cora --project p --role curator
    user add ann --project p
    ingest p {DEMO}/queries-zh.jsonl --limit 12
    dedup p --fast
    record p {DEMO}/answers-zh.jsonl
    difficulty p --models sample-strong,sample-weak --keep 1
    route p
    work next p --kind verify --as ann
    work verdict p TASK accept --as ann
    work next p --kind write --as ann
    work write p TASK --reference 先整理业绩，再约时间单独谈。 --as ann
    set create p first
    set approve p first --as cora
    release p 1.0 --set first
    evaluate p 1.0 --models sample-strong,sample-weak
    init q
    adopt q 1.0 {DEMO}/items-choice.jsonl
    record q {DEMO}/answers-choice.jsonl
    evaluate q 1.0 --models sample-strong,sample-weak
    suite create s
    suite add s Safety q 1.0
    suite import s Agents {DEMO}/agents.csv
    suite freeze s 1
"""
READINGS = [
    *("status p", "queries p", "task list p", "member list p", "set show p first"),
    *("query history p 2", "leaderboard p 1.0", "leaderboard q 1.0", "suite show s 1"),
]


def read(product):
    def lines(call):
        return product.run(*call.split(), "--json").rows

    return {call: lines(call) for call in READINGS}


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from benchwright import __version__
    from tests.compatibility.surface import command_names
    from tests.flows.product import Product

    (folder := KEPT / __version__).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        product, last = Product(Path(scratch)), {}
        for call in ROAD.strip().splitlines():
            last = product.run(*call.replace("TASK", str(last.get("id"))).split(), "--json").json
        product.run("backup", folder / "backup.zip")
        product.run("export", "p", "1.0", "--out", folder / "export")
        schema = json.loads(product.run("spectacular", "--format", "openapi-json").out)
        (folder / "openapi.json").write_text(json.dumps(schema, separators=(",", ":")) + "\n")
        (folder / "readings.json").write_text(json.dumps(read(product), ensure_ascii=False) + "\n")
        (product.home / "secret_key").unlink()
        shutil.make_archive(folder / "home", "gztar", product.home)
    (folder / "commands.txt").write_text("".join(f"{name}\n" for name in sorted(command_names())))


if __name__ == "__main__":
    main()
