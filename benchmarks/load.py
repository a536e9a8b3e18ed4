"""32 annotators with no pause, on both databases and during an import, beside Label Studio.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/load.py [--label-studio VENV]

Everything is on loopback. Run this alone.
"""

import argparse
import statistics
import tempfile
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


def crowd(name, rounds):
    """Each of `rounds` takes a task, submits it and returns its id. Returns the rate."""
    start = time.perf_counter()

    def work(one_round):
        done = []
        errors = 0
        while (began := time.perf_counter()) < start + SECONDS:
            try:
                done.append((one_round(), time.perf_counter() - began))
            except httpx2.HTTPError:
                errors += 1
        return done, errors

    with ThreadPoolExecutor(len(rounds)) as pool:
        outcomes = list(pool.map(work, rounds))
    done = [each for own, _errors in outcomes for each in own]
    rate = len(done) / (time.perf_counter() - start)
    shared = sum(count > 1 for count in Counter(task for task, _seconds in done).values())
    waits = [seconds for _task, seconds in done]
    print(
        f"{name}: {rate:.1f} a second; errors {sum(errors for _own, errors in outcomes)}; "
        f"shared tasks {shared}; a round takes {statistics.median(waits):.2f} s, "
        f"and at most {max(waits):.2f} s",
        flush=True,
    )
    return rate


def our_round(api):
    task = api.post("projects/p/tasks/next/", json={"kind": "write"}).raise_for_status().json()
    api.post(f"tasks/{task['id']}/submit/", json=SUBMISSION).raise_for_status()
    return task["id"]


def ours(name, product, log):
    with closing(product):
        token = product.token()
        url = product.serve("serve", "--processes", 4)["url"]
        admin = Api(f"{url}/api/v1/", token)
        accounts = ({"name": f"a{n}", "project": "p"} for n in range(ANNOTATORS))
        tokens = [admin.post("users/", json=each).json()["token"] for each in accounts]
        rounds = [partial(our_round, Api(f"{url}/api/v1/", token)) for token in tokens]
        for one_round in rounds:
            one_round()
        rate = crowd(name, rounds)
        with log.open("rb") as file:
            job = admin.post("projects/p/ingest/", files={"files": file}).json()["id"]
        product.wait_for(f"SELECT done FROM benchwright_job WHERE id = {job}")
        before = admin.get("projects/p/status/").json()["added"]
        crowd(f"{name}, during an import", rounds)
        added = admin.get("projects/p/status/").json()["added"] - before
        state = admin.get(f"jobs/{job}/").json()["state"]
        print(f"  The import added {added:,} rows meanwhile, and is {state}.")
    return rate


def theirs(venv, folder):
    with label_studio(venv, folder) as studio:
        project = studio.new_project()
        studio.post(
            f"projects/{project}/import", json=list(short_questions(TASKS))
        ).raise_for_status()
        field = {"from_name": "reference", "to_name": "q", "type": "textarea"}
        result = [{**field, "value": {"text": [text]}} for text in (REFERENCE, QUOTE)]

        def one_round(api):
            task = api.get(f"projects/{project}/next/").raise_for_status().json()["id"]
            api.post(f"tasks/{task}/annotations/", json={"result": result}).raise_for_status()
            return task

        rounds = [partial(one_round, studio.new_annotator(n)) for n in range(ANNOTATORS)]
        return max(crowd(f"Label Studio, {n} annotators", rounds[:n]) for n in (8, ANNOTATORS))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    venv = parser.parse_args().label_studio
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        more = ({**row, "id": f"more-{n}"} for n, row in enumerate(short_questions(5 * TASKS)))
        log = write_log(folder / "more.jsonl", more)
        product = with_tasks(folder / "ours", TASKS)
        with services() as running:
            rates = {"PostgreSQL": ours("PostgreSQL", moved(product, *running), log)}
        rates["SQLite"] = ours("SQLite", product, log)
        if venv:
            best = theirs(venv.resolve(), folder)
            for name, rate in rates.items():
                print(f"{name}: {rate / best:.1f} times Label Studio's better rate")


if __name__ == "__main__":
    main()
