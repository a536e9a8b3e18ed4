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

from tests.compatibility import newer_rows

KEPT = Path(__file__).with_name("kept")
DEMO = Path(__file__).parents[2] / "fixtures/demo"
ROAD = f"""
    init p --taxonomy alignbench
    user add cora --project p --role curator
    user add ann --project p
    ingest p {DEMO}/queries-zh.jsonl --limit 12
    ingest p more.jsonl
    dedup p --against more.jsonl --merge-translations
    classify p
    topic find p --count 2
    rules p --min-length 2
    policy p --verifiers 2
    policy p --verifiers 1
    member invite p --note 新人
    model add remote --url http://127.0.0.1:1/v1 --remote-name m --key-env ITS_KEY
    query comment p 2 这题太简单了。
    erase p 15
    record p {DEMO}/answers-zh.jsonl
    difficulty p --models sample-strong,sample-weak --keep 1
    route p
    work next p --kind verify --as ann
    work verdict p TASK accept --as ann
    work next p --kind write --as ann
    work write p TASK --reference 先整理业绩，再约时间单独谈。 --as ann
    work next p --kind write --as ann
    work skip p TASK --reason 不熟悉。 --as ann
    audit p
    set create p first
    set approve p first --as cora
    release p 1.0 --set first
    evaluate p 1.0 --models sample-strong,sample-weak
    rate sample p 1.0
    rate next p --as ann
    rate score p TASK 7 --comment 基本正确。 --as ann
    rate next p --as ann
    rate skip p TASK --as ann
    erratum add p 1.0 1 参考答案太短。
    init q
    adopt q 1.0 {DEMO}/items-choice.jsonl
    record q {DEMO}/answers-choice.jsonl
    evaluate q 1.0 --models sample-strong,sample-weak
    submission rules q --daily-limit 3
    submission add q 1.0 sent.jsonl
    suite create s
    suite add s Safety q 1.0
    suite import s Agents {DEMO}/agents.csv
    suite freeze s 1
"""
READINGS = [
    *("status p", "queries p", "task list p", "member list p", "set show p first"),
    *("query history p 2", "leaderboard p 1.0", "leaderboard q 1.0", "suite show s 1"),
    *("query original p 13", "findings p", "erratum list p", "model list", "rate status p"),
    *("policy p", "rules p", "topic list p", "submission list q"),
]
MORE = [
    "我的邮箱是 li@example.org，请帮我写一封请假信。",
    "怎样向领导提加薪才不显得冒失？",
    "这条会被擦除吗？",
]


def read(product, calls):
    return {call: product.run(*call.split(), "--json").rows for call in calls}


def follow(product, road):
    """TASK and QUERY stand for those of the last task that was taken."""
    task = {}
    for call in road.strip().splitlines():
        call = call.replace("TASK", str(task.get("id"))).replace("QUERY", str(task.get("query")))
        result = product.run(*call.split(), "--json").json
        if " next " in call:
            task = result


def write_inputs(folder):
    (folder / "more.jsonl").write_text("".join(json.dumps({"question": q}) + "\n" for q in MORE))
    answers = (DEMO / "answers-choice.jsonl").read_text().splitlines(keepends=True)
    sent = (line.replace("sample-medium", "sent") for line in answers if "sample-medium" in line)
    (folder / "sent.jsonl").write_text("".join(sent))


def leave_work_unfinished(product):
    """Text that is typed and not sent, and a file that waits for a worker."""
    token = product.token()
    with product.api(product.serve("serve", "--no-worker")["url"], token) as api:
        task = api.post("projects/p/tasks/next/", json={"kind": "write"}).json()["id"]
        typed = {"content": {"reference": "写到一半"}, "version": 0}
        api.put(f"tasks/{task}/draft/", json=typed).raise_for_status()
        api.post(
            "projects/q/ingest/", files={"files": ("late.txt", "还在排队吗？")}
        ).raise_for_status()
        newer_rows.leave_work_unfinished(api)
    product.close()
    # As the tests will read it.
    product.environment["BENCHWRIGHT_NLI_MODEL"] = ""
    # Its token has done its part.
    product.run("user", "disable", "root")


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from benchwright import __version__
    from tests.compatibility.surface import command_names
    from tests.flows.product import Product

    (folder := KEPT / __version__).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        product = Product(Path(scratch))
        write_inputs(product.folder)
        follow(product, ROAD)
        newer_rows.fill(product, follow)
        leave_work_unfinished(product)
        product.run("backup", folder / "backup.zip")
        product.run("export", "p", "1.0", "--out", folder / "export")
        schema = json.loads(product.run("spectacular", "--format", "openapi-json").out)
        (folder / "openapi.json").write_text(json.dumps(schema, separators=(",", ":")) + "\n")
        readings = read(product, [*READINGS, *newer_rows.READINGS])
        (folder / "readings.json").write_text(json.dumps(readings, ensure_ascii=False) + "\n")
        (product.home / "secret_key").unlink()
        shutil.make_archive(folder / "home", "gztar", product.home)
    (folder / "commands.txt").write_text("".join(f"{name}\n" for name in sorted(command_names())))


if __name__ == "__main__":
    main()
