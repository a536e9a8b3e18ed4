"""One stage on one, two and four workers, with PostgreSQL and Redis.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/workers.py [embed] [nli] [calls] [limit]

For embed and nli, each worker is bound to a core of its own. Linux only. Run this alone.
"""

import os
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from public_data import rows, short_questions
from teams import new_product, services, write_log

from tests.model_server import ModelServer, fails, says

TEXTS = 20_000
QUESTIONS = 10_000
SECONDS = 0.2
SERVER_ALLOWS = 128
LIMIT = 32


class Bench:
    def __init__(self, folder, postgresql, redis):
        self.folder = folder
        self.services = postgresql, redis
        self.numbers = count()
        self.empty = new_product(folder / "empty").use(postgresql)
        self.empty.run("init", "p")

    @contextmanager
    def team(self, log, workers, bound=False):
        """A new database with the log, and the workers."""
        product = new_product(self.folder / str(next(self.numbers)))
        product.use(*self.services, like=self.empty.environment["DATABASE_URL"])
        product.environment["BENCHWRIGHT_LOG_LEVEL"] = "warning"
        with closing(product):
            product.run("ingest", "p", write_log(product.folder / "log.jsonl", log))
            command = product.command
            for core in range(workers):
                if bound:
                    product.command = ["taskset", "-c", str(core), *command]
                product.start("worker")
            product.command = command
            product.wait_for(f"SELECT count(*) = {workers} FROM benchwright_worker")
            yield product


def rate_of(product, route, options, table):
    """Rows a second, over the last four fifths of them: the first wait for the model to load."""
    with product.api(product.serve("serve", "--no-worker")["url"], product.token()) as api:
        job = api.post(f"projects/p/{route}/", json=options).raise_for_status().json()["id"]
    progress = f"SELECT (SELECT count(*) FROM {table}), state FROM benchwright_job WHERE id = {job}"
    seen = {}
    state = "queued"
    while state in ("queued", "running"):
        time.sleep(0.5)
        ((stored, state),) = product.sql(progress)
        seen.setdefault(stored, time.perf_counter())
    assert state == "done"
    first = min(stored for stored in seen if stored >= max(seen) / 5)
    return (max(seen) - first) / (seen[max(seen)] - seen[first])


def scaling(bench, name, log, *stage):
    rates = []
    for workers in (1, 2):
        with bench.team(log, workers, bound=True) as product:
            rates.append(rate_of(product, *stage))
    one, two = rates
    print(f"{name}: {one:.1f} a second, and {two:.1f} on two workers: {two / one:.2f} times")


def embed(bench):
    scaling(bench, "Embedding", list(short_questions(TEXTS)), "topics", {}, "curation_vector")


def nli(bench):
    scaling(
        bench, "NLI", rows("evidence/fever-symmetric.jsonl"), "audit", {}, "annotation_claimreading"
    )


def calling(bench, workers, concurrency, *stage):
    """The command is one of the workers."""
    log = ({"question": f"What is {n} squared?", "reference": n * n} for n in range(QUESTIONS))
    with ModelServer() as server, bench.team(log, workers - 1) as product:

        def script(call):
            if server.inside > SERVER_ALLOWS:
                return fails(429)
            answer = f"{call.prompt} {'It is a large number. ' * 40}"
            return says("Sound. [[7]]" if call.model == "j" else answer, delay=SECONDS)

        server.script = script
        for name in "mj":
            server.add(product.run, name, "--concurrency", concurrency)
        start = time.perf_counter()
        result = product.run("difficulty", "p", "--models", "m", *stage, "--json").json
        seconds = time.perf_counter() - start
    assert not result["unscored"], result
    calls = len(server.calls)
    possible = concurrency / SECONDS
    busy = server.calls[-1].at + SECONDS - server.calls[0].at
    rates = [f"{calls / t:.0f} a second ({calls / t / possible:.0%})" for t in (busy, seconds)]
    print(
        f"Workers {workers}, limit {concurrency} {' '.join(stage)}: {calls} calls, "
        f"{sum(call.number > 1 for call in server.calls)} twice, at most {server.most_inside} at "
        f"once. First call to last: {rates[0]}. Whole command: {rates[1]}.",
        flush=True,
    )


def calls(bench):
    for workers in (1, 2, 4):
        calling(bench, workers, SERVER_ALLOWS)


def limit(bench):
    for workers in (1, 2, 4):
        calling(bench, workers, LIMIT)
    calling(bench, 2, LIMIT, "--judge", "j")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    parts = {part.__name__: part for part in (embed, nli, calls, limit)}
    with tempfile.TemporaryDirectory() as scratch, services() as running:
        bench = Bench(Path(scratch), *running)
        for name in sys.argv[1:] or parts:
            parts[name](bench)
