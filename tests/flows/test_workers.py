"""One job on several workers, with PostgreSQL and Redis."""

import json
import signal
import subprocess
from collections import Counter

import pytest

from tests.flows.product import wait_until
from tests.model_server import fails, says
from tests.support import item

QUESTIONS = 400
DRAFT = ("draft", "p", "--model", "m", "--json")


@pytest.fixture
def workers(team, file):
    """Start some, for a project with a log. Each has a key of its own, which shows who called."""
    team.run("ingest", "p", file([f"Why is {n} a number?" for n in range(QUESTIONS)]))

    def start(*keys):
        started = []
        for key in keys:
            team.environment["ITS_KEY"] = key
            started.append(team.start("worker", stderr=subprocess.PIPE))
        team.wait_for(f"SELECT count(*) = {len(keys)} FROM benchwright_worker")
        team.environment["ITS_KEY"] = "command"
        return started

    return start


def add_model(team, server, *options, delay=0.1):
    server.add(team.run, "m", "--key-env", "ITS_KEY", *options)
    server.script = lambda call: says("Because.", delay=delay)


def callers(server):
    return Counter(call.headers["Authorization"].split()[-1] for call in server.calls)


def repeated(server):
    return [call for call in server.calls if call.number > 1]


def helped(worker):
    """Stop it, and return the kinds of chunk that it took."""
    worker.terminate()
    lines = map(json.loads, worker.communicate(timeout=60)[1].splitlines())
    return {line["kind"] for line in lines if line["event"] == "job.helping"}


def test_workers_share_the_calls_and_the_limit(team, server, workers):
    add_model(team, server, "--concurrency", 6)
    workers("one", "two")
    assert team.run(*DRAFT).json["drafted"] == QUESTIONS
    assert set(callers(server)) == {"command", "one", "two"}
    assert (len(server.calls), repeated(server), server.most_inside) == (QUESTIONS, [], 6)
    assert team.sql("SELECT count(*) FROM benchwright_chunk") == [(0,)]


def test_a_budget_holds_across_workers_and_the_rest_is_resumed(team, server, workers):
    # A call costs 10, and 20 are reserved for it.
    prices = ("--price-in", 0, "--price-out", 1e6, "--max-tokens", 20)
    add_model(team, server, "--concurrency", 12, *prices)
    workers("one", "two")
    stopped = team.run(*DRAFT, "--budget", 2500, status=1).json
    assert (stopped["cost"], len(server.calls)) == (2490, 249)
    assert len(callers(server)) > 1
    team.run("job", "resume", stopped["job"], "--budget", 10_000)
    assert (len(server.calls), repeated(server)) == (QUESTIONS, [])


@pytest.mark.parametrize("how", ["job cancel", "Ctrl-C"])
def test_a_cancelled_job_keeps_every_workers_replies(team, server, workers, how):
    add_model(team, server, "--concurrency", 24, delay=0.5)
    workers("one")
    command = team.start(*DRAFT, stderr=subprocess.PIPE)
    wait_until(lambda: callers(server)["one"])
    ((job,),) = team.sql("SELECT max(id) FROM benchwright_job")
    if how == "Ctrl-C":
        command.send_signal(signal.SIGINT)
    else:
        team.run("job", "cancel", job)
    command.communicate(timeout=120)
    assert team.sql("SELECT count(*) FROM curation_answer") == [(len(server.calls),)]
    assert len(server.calls) < QUESTIONS
    assert team.sql("SELECT count(*) FROM benchwright_chunk") == [(0,)]
    server.script = lambda call: says("Because.")
    team.run("job", "resume", job)
    assert (len(server.calls), repeated(server)) == (QUESTIONS, [])


@pytest.mark.parametrize("victim", ["holder", "helper"])
def test_a_killed_worker_costs_only_the_calls_that_it_had_sent(team, server, workers, victim):
    add_model(team, server, "--concurrency", 8)
    token, url = team.token(), team.serve("serve", "--no-worker")["url"]
    by_key = dict(zip(["one", "two"], workers("one", "two"), strict=True))
    with team.api(url, token) as api:
        job = api.post("projects/p/draft/", json={"model": "m"}).json()["id"]
        wait_until(lambda: len(callers(server)) == 2 and min(callers(server).values()) > 20)
        helping = next(
            key for key, worker in by_key.items() if "job.helping" in _first_of_job(worker)
        )
        (doomed,) = (key for key in by_key if (key == helping) == (victim == "helper"))
        by_key[doomed].kill()
        by_key[doomed].wait()
        wait_until(lambda: api.get(f"jobs/{job}/").json()["state"] == "done")
        assert api.get(f"jobs/{job}/").json()["result"]["drafted"] == QUESTIONS
    # Those in flight, and as many whose replies were not yet stored.
    assert len(repeated(server)) <= 16
    assert server.most_inside <= 8


def _first_of_job(worker):
    return next(line for line in worker.stderr if '"job.' in line)


def test_a_worker_that_lacks_the_key_leaves_the_calls_to_the_command(team, server, workers):
    add_model(team, server, "--concurrency", 32)
    (worker,) = workers("")
    assert team.run(*DRAFT).json["drafted"] == QUESTIONS
    assert (callers(server), helped(worker)) == ({"command": QUESTIONS}, {"calls"})


def test_calls_that_fail_on_one_worker_alone_are_made_by_the_holder(team, server, workers):
    add_model(team, server, "--concurrency", 16, "--retries", 0)
    script = server.script
    server.script = lambda call: fails(502) if "cut-off" in str(call.headers) else script(call)
    workers("cut-off")
    assert team.run(*DRAFT).json["drafted"] == QUESTIONS
    assert (callers(server)["command"], callers(server)["cut-off"] > 0) == (QUESTIONS, True)


def test_results_do_not_depend_on_the_number_of_workers(team, file, server):
    rows = [item(n, question=f"Which number is {n} times itself?") for n in range(1100)]
    answers = [
        {"question_id": f"q{n}", "model_id": "r", "answer": f"About {n * n + n % 3}, I think."}
        for n in range(1100)
    ]

    def results(slug):
        team.run("ingest", slug, file(rows))
        team.run("record", slug, file(answers, "answers.jsonl"))
        team.run("topic", "find", slug)
        team.run("difficulty", slug, "--models", "r")
        vectors = team.sql(
            "SELECT text_hash, data FROM curation_vector JOIN benchwright_project p "
            f"ON p.id = project_id WHERE slug = '{slug}' ORDER BY text_hash"
        )
        scored = team.run("queries", slug).rows
        return vectors, [(row["difficulty"], row["dropped"]) for row in scored]

    alone = results("p")
    team.run("init", "q")
    worker = team.start("worker", stderr=subprocess.PIPE)
    team.wait_for("SELECT count(*) FROM benchwright_worker")
    assert results("q") == alone
    assert (len(alone[0]), helped(worker)) == (1100, {"embed", "rate"})
