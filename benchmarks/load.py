"""32 annotators with no pause, on both databases and beside long writes, and on Label Studio.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/load.py [--label-studio VENV]

Everything is on loopback. Run this alone.
"""

import argparse
import os
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx2
from public_data import short_questions
from servers import Api, label_studio
from teams import QUOTE, REFERENCE, SUBMISSION, moved, services, with_tasks, write_log

TASKS = 100_000
ANNOTATORS = 32
SECONDS = 30
# The seconds of each request of the current crowd.
waits = []


def crowd(name, rounds, beside=lambda: time.sleep(SECONDS)):
    """Each of `rounds` takes a task, submits it and returns its id. Returns the rate."""
    start = time.perf_counter()
    over = threading.Event()
    waits.clear()

    def work(one_round):
        done = []
        errors = 0
        while not over.is_set():
            try:
                done.append(one_round())
            except httpx2.HTTPError:
                errors += 1
        return done, errors

    with ThreadPoolExecutor(len(rounds)) as pool:
        running = pool.map(work, rounds)
        try:
            beside()
        finally:
            over.set()
        outcomes = list(running)
    done = [each for own, _errors in outcomes for each in own]
    rate = len(done) / (time.perf_counter() - start)
    shared = sum(count > 1 for count in Counter(done).values())
    print(
        f"{name}: {rate:.1f} a second; errors {sum(errors for _own, errors in outcomes)}; "
        f"shared tasks {shared}; a request takes {statistics.median(waits):.2f} s, "
        f"and at most {max(waits):.2f} s; {time.perf_counter() - start:.0f} s in all",
        flush=True,
    )
    return rate


def timed(response):
    waits.append(response.elapsed.total_seconds())
    return response.raise_for_status()


def our_round(api):
    task = timed(api.post("projects/p/tasks/next/", json={"kind": "write"})).json()
    timed(api.post(f"tasks/{task['id']}/submit/", json=SUBMISSION))
    return task["id"]


def ours(name, product, *long_writes):
    with closing(product):
        token = product.token()
        url = product.serve("serve", "--processes", os.cpu_count())["url"]
        admin = Api(f"{url}/api/v1/", token)
        accounts = ({"name": f"a{n}", "project": "p"} for n in range(ANNOTATORS))
        tokens = [admin.post("users/", json=each).json()["token"] for each in accounts]
        rounds = [partial(our_round, Api(f"{url}/api/v1/", token)) for token in tokens]
        for one_round in rounds:
            one_round()
        # The worker loads the NLI model for the first evidence, which would share the cores.
        product.wait_for("SELECT count(*) FROM annotation_claimreading")
        rate = crowd(name, rounds)
        for during, commands in long_writes:
            crowd(f"{name}, during {during}", rounds, partial(run_all, product, commands))
    return rate


def run_all(product, commands):
    for command in commands:
        product.run(*command.split())


def theirs(venv, folder):
    with label_studio(venv, folder) as studio:
        project = studio.new_project()
        studio.post(
            f"projects/{project}/import", json=list(short_questions(TASKS))
        ).raise_for_status()
        field = {"from_name": "reference", "to_name": "q", "type": "textarea"}
        result = [{**field, "value": {"text": [text]}} for text in (REFERENCE, QUOTE)]

        def one_round(api):
            task = timed(api.get(f"projects/{project}/next/")).json()["id"]
            timed(api.post(f"tasks/{task}/annotations/", json={"result": result}))
            return task

        rounds = [partial(one_round, studio.new_annotator(n)) for n in range(ANNOTATORS)]
        return max(crowd(f"Label Studio, {n} annotators", rounds[:n]) for n in (8, ANNOTATORS))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    venv = parser.parse_args().label_studio
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        more = ({**row, "id": f"more-{n}"} for n, row in enumerate(short_questions(TASKS)))
        log = write_log(folder / "more.jsonl", more)
        published = ({**row, "reference": REFERENCE} for row in short_questions(TASKS))
        items = write_log(folder / "items.jsonl", published)
        importing = ("an import", [f"ingest p {log}"])
        adopting = ("an adoption", [f"adopt p 1 {items}"])
        release = [
            "set create p s --from-release",
            "set approve p s --as cora",
            "release p 2 --set s",
        ]
        product = with_tasks(folder / "ours", TASKS)
        product.run("user", "add", "cora", "--project", "p", "--role", "curator")
        product.run("publishing", "p", "--required", "")
        with services() as running:
            team = moved(product, *running)
            rates = {"SQLite": ours("SQLite", product, importing)}
            rates["PostgreSQL"] = ours(
                "PostgreSQL", team, importing, adopting, ("a release", release)
            )
        if venv:
            best = theirs(venv.resolve(), folder)
            for name, rate in rates.items():
                print(f"{name}: {rate / best:.1f} times Label Studio's better rate")


if __name__ == "__main__":
    main()
