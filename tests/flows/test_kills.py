"""`kill -9` in each stage. The outcome must be that of a run with no fault."""

import json
import signal
import subprocess

import pytest
from django.db import connection

from tests.flows.product import wait_until
from tests.model_server import opinion, says

FOODS = ["bread", "soup", "rice", "pasta", "beans"]
CITIES = ["Rome", "Oslo", "Lima", "Cairo", "Tokyo"]
ROWS = [
    *({"question": f"How do I cook {food}?", "category": "Cooking"} for food in FOODS),
    *({"question": f"Which airport serves {city}?", "category": "Travel"} for city in CITIES),
    {"question": "How do I cook bread?"},
    {"question": "How long do I boil an egg?", "reference": "Six minutes."},
]
FILES = {
    "log.jsonl": [{"id": n, **row} for n, row in enumerate(ROWS)],
    "answers.jsonl": [{"question_id": n, "model_id": "r", "answer": "Slowly."} for n in range(12)],
    "items.jsonl": [
        {"id": f"i{n}", "question": f"Twice {n}?", "reference": f"{2 * n}"} for n in range(3)
    ],
}
# Each stage's arguments, and its route and body.
STAGES = {
    "ingest": ("ingest p log.jsonl", "ingest/", "log.jsonl"),
    "dedup": ("dedup p --fast", "dedup/", {"fast": True}),
    "classify": ("classify p", "classify/", {}),
    "screen": ("screen p --model m", "screen/", {"model": "m"}),
    "draft": ("draft p --model m", "draft/", {"model": "m"}),
    "record": ("record p answers.jsonl", "record/", "answers.jsonl"),
    "difficulty": (
        "difficulty p --models m,r --judge j",
        "difficulty/",
        {"models": ["m", "r"], "judge": "j"},
    ),
    "route": ("route p", "route/", {}),
    "audit": ("audit p", "audit/", {}),
    "adopt": ("adopt p 1.0 items.jsonl", "adopt/", "items.jsonl"),
    "evaluate": (
        "evaluate p 1.0 --models m --judge j",
        "evaluate/",
        {"version": "1.0", "models": ["m"], "judge": "j"},
    ),
}
TABLES = [
    *("curation_query", "curation_revision", "curation_drop", "curation_source"),
    *("curation_answer", "curation_rating", "curation_screening", "curation_finding"),
    *("annotation_task", "exports_release", "exports_releaseitem", "evaluation_run"),
    *("evaluation_result", "benchwright_job WHERE state = 'done'"),
]
COUNTS = " UNION ALL ".join(f"SELECT '{name.split()[0]}', count(*) FROM {name}" for name in TABLES)


def reply(call):
    if call.model == "j":
        return says(f'{{"Overall Score": {1 + len(call.prompt) % 9}}}')
    return says(opinion() if "self_contained" in call.prompt else "With care.")


@pytest.fixture
def unharmed(project, cli, server, file, monkeypatch, tmp_path):
    """The counts of rows that the stages leave with no fault."""
    server.script = reply
    monkeypatch.chdir(tmp_path)
    for name, rows in FILES.items():
        file(rows, name)
    for name in "mj":
        server.add(cli, name)
    for arguments, _route, _body in STAGES.values():
        cli(*arguments.split())
    with connection.cursor() as cursor:
        cursor.execute(COUNTS)
        return dict(cursor.fetchall()), cli("status", "p", "--json").json


@pytest.fixture
def doomed(started, server):
    for name in "mj":
        server.add(started.run, name)
    return started


def assert_unharmed(product, unharmed):
    assert {mark.name for mark in product.marks.iterdir()} == set(STAGES)
    assert (dict(product.sql(COUNTS)), product.run("status", "p", "--json").json) == unharmed


def start_stage(api, product, stage):
    _arguments, route, body = STAGES[stage]
    if isinstance(body, str):
        files = {"files": (body, (product.folder / body).read_bytes())}
        how = {"files": files, "data": {"version": "1.0"} if stage == "adopt" else {}}
    else:
        how = {"json": body}
    return api.post(f"projects/p/{route}", **how).raise_for_status().json()["id"]


def state_of(product, job):
    return product.sql(f"SELECT state FROM benchwright_job WHERE id = {job}")[0][0]


def test_a_command_is_killed_before_its_results_are_committed(doomed, unharmed):
    doomed.inject(KILL_AT="before")
    for arguments, _route, _body in STAGES.values():
        doomed.run(*arguments.split(), status=-signal.SIGKILL)
        doomed.end_leases()
        doomed.run(*arguments.split())
    assert_unharmed(doomed, unharmed)


def test_a_server_is_killed_when_all_but_the_jobs_end_is_written(doomed, unharmed):
    token = doomed.token()
    doomed.inject(KILL_AT="end", KILL_PARENT="1")
    url = doomed.serve()["url"]
    for stage in STAGES:
        with doomed.api(url, token) as api:
            job = start_stage(api, doomed, stage)
        assert doomed.processes[-1].wait(240) == -signal.SIGKILL
        doomed.end_leases()
        url = doomed.serve()["url"]
        wait_until(lambda job=job: state_of(doomed, job) != "running")
        assert state_of(doomed, job) == "done", stage
    assert_unharmed(doomed, unharmed)


def test_a_worker_on_another_disk_is_killed_after_a_commit(team, server, unharmed):
    for name in "mj":
        server.add(team.run, name)
    token, calls = team.token(), len(server.calls)
    url = team.serve("serve", "--no-worker")["url"]
    team.inject(KILL_AT="after")

    def start_worker():
        return team.start("worker", "--home", team.folder / "elsewhere", stderr=subprocess.PIPE)

    worker = start_worker()
    for stage in STAGES:
        with team.api(url, token) as api:
            job = start_stage(api, team, stage)
        log = worker.communicate(timeout=240)[1]
        assert worker.returncode == -signal.SIGKILL
        assert {"job": job, "event": "job.started"}.items() <= json.loads(
            log.splitlines()[-1]
        ).items()
        team.end_leases()
        worker = start_worker()
        wait_until(lambda job=job: state_of(team, job) != "running")
        assert state_of(team, job) == "done", stage
    assert_unharmed(team, unharmed)
    # Only the calls that were under way, in the four stages that make any, are made again.
    assert len(server.calls) - 2 * calls <= 4 * 12


def test_a_job_that_always_kills_its_process_fails_with_the_reason(started, file):
    started.inject(KILL_AT="before", KILL_ALWAYS="1")
    log = file(["Why is it so?"])
    for _attempt in range(5):
        started.run("ingest", "p", log, status=-signal.SIGKILL)
        started.end_leases()
    assert "Its process died 5 times" in started.run("ingest", "p", log, status=1).err
    assert started.sql("SELECT count(*) FROM curation_query") == [(0,)]
