"""How fast the task API answers with 100,000 tasks, beside Label Studio's.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/workbench.py --label-studio VENV

VENV is a virtual environment of its own that has `label-studio`. Run this alone.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

from public_data import short_questions
from servers import Api, label_studio
from teams import QUOTE, REFERENCE, SUBMISSION

TASKS = 100_000
WARM_UP = 5
ROUNDS = 40
PAGE = 30
WORDS = ["手机", "怎么样", "北京", "游戏", "为什么"]


@contextmanager
def benchwright(folder, rows):
    command = [sys.executable, "-m", "benchwright", "--home", folder / "home"]

    def run(*arguments):
        call = [*command, *arguments, "--json"]
        return json.loads(subprocess.run(call, check=True, capture_output=True).stdout)

    log = folder / "log.jsonl"
    log.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    run("init", "p")
    run("ingest", "p", log)
    assert run("route", "p", "--limit", str(TASKS))["routed"] == TASKS
    token = run("user", "add", "cora", "--project", "p", "--role", "curator")["token"]
    serve = [*command, "serve", "--port", "0", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with closing(Api(f"{url}/api/v1/", token)) as api:
                yield api
        finally:
            server.terminate()


def our_round(api, word):
    seconds = {}
    seconds["next task"], task = api.timed("POST", "projects/p/tasks/next/")
    seconds["submit"], _ = api.timed("POST", f"tasks/{task.json()['id']}/submit/", json=SUBMISSION)
    for name, filters in {"list": {}, "search": {"q": word}}.items():
        seconds[name], page = api.timed(
            "GET", "projects/p/tasks/", params={"page_size": PAGE, **filters}
        )
        assert len(page.json()["results"]) == PAGE
    return seconds


def their_round(studio, project, word):
    seconds = {}
    result = []
    for text in (REFERENCE, QUOTE):
        value = {"text": [text]}
        result += [{"from_name": "reference", "to_name": "q", "type": "textarea", "value": value}]
    # Its editor asks by the first way; the second is its plain route.
    as_editor = {"params": {"id": "next_task", "project": project}, "json": {}}
    for name, method, path, options in [
        ("next task", "POST", "dm/actions/", as_editor),
        ("next task, by its plain route", "GET", f"projects/{project}/next/", {}),
    ]:
        seconds[name], task = studio.timed(method, path, **options)
        path = f"tasks/{task.json()['id']}/annotations/"
        seconds["submit"], _ = studio.timed("POST", path, json={"result": result})
    contains = {"filter": "filter:tasks:data.question", "operator": "contains", "type": "String"}
    search = json.dumps({"filters": {"conjunction": "and", "items": [{**contains, "value": word}]}})
    for name, filters in {"list": {}, "search": {"query": search}}.items():
        params = {"project": project, "page": 1, "page_size": PAGE, **filters}
        seconds[name], page = studio.timed("GET", "tasks/", params=params)
        assert len(page.json()["tasks"]) == PAGE
    assert all(word in task["data"]["question"] for task in page.json()["tasks"])
    return seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--label-studio", type=Path, metavar="VENV", required=True)
    venv = parser.parse_args().label_studio.resolve()
    # A few are dropped on the way in.
    rows = list(short_questions(TASKS + TASKS // 20))
    ours = defaultdict(list)
    theirs = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as scratch,
        benchwright(Path(scratch), rows) as api,
        label_studio(venv, Path(scratch)) as studio,
    ):
        project = studio.new_project()
        studio.post(f"projects/{project}/import", json=rows[:TASKS]).raise_for_status()
        for number in range(WARM_UP + ROUNDS):
            word = WORDS[number % len(WORDS)]
            for name, seconds in our_round(api, word).items():
                ours[name].append(seconds)
            for name, seconds in their_round(studio, project, word).items():
                theirs[name].append(seconds)
    for name in theirs:
        own, other = (
            1000 * statistics.median(each[WARM_UP:])
            for each in (ours[name.partition(",")[0]], theirs[name])
        )
        print(f"{name}: {own:.1f} ms; Label Studio {other:.0f} ms; {other / own:.1f} times as fast")


if __name__ == "__main__":
    main()
