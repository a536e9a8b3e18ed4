"""How much slower the commonest requests are with a million queries than with 100,000.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/scale.py

Each query that is kept has a task. The two sizes are called in turns. Run this alone.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from servers import Api
from teams import SUBMISSION, moved, services, signed_in, with_tasks

SIZES = (100_000, 1_000_000)
WARM_UP = 5
ROUNDS = 30
PAGES = {"front page": "/p/p/", "list of queries": "/p/p/queries/", "list of tasks": "/p/p/tasks/"}


def one_round(site, api):
    seconds = {}
    seconds["next task"], task = api.timed("POST", "projects/p/tasks/next/")
    seconds["submit"], _ = api.timed("POST", f"tasks/{task.json()['id']}/submit/", json=SUBMISSION)
    for name in ("queries", "tasks"):
        seconds[f"list of {name}, by API"], _ = api.timed("GET", f"projects/p/{name}/")
    for name, path in PAGES.items():
        start = time.perf_counter()
        assert site.get(path, headers={"Connection": "close"}).status_code == 200
        seconds[name] = time.perf_counter() - start
    return seconds


def compare(database, products):
    with ExitStack() as stack:
        clients = []
        seconds = defaultdict(lambda: ([], []))
        for product in products:
            url = stack.enter_context(closing(product)).serve("serve", "--no-worker")["url"]
            site, token = signed_in(product, "cora")
            clients.append((site, Api(f"{url}/api/v1/", token)))
        for _round in range(WARM_UP + ROUNDS):
            for at, client in enumerate(clients):
                for name, taken in one_round(*client).items():
                    seconds[name][at].append(taken)
    for name, both in seconds.items():
        small, large = (1000 * statistics.median(own[WARM_UP:]) for own in both)
        print(
            f"{database}, {name}: {small:.1f} ms, then {large:.1f} ms; {large / small:.2f} times",
            flush=True,
        )


def main():
    with tempfile.TemporaryDirectory() as scratch, services() as running:
        products = [with_tasks(Path(scratch, str(size)), size) for size in SIZES]
        compare("SQLite", products)
        start = time.perf_counter()
        others = [moved(product, *running) for product in products]
        print(f"Backing both up and restoring them took {time.perf_counter() - start:.0f} s.")
        for other in others:
            # As autovacuum soon would, in the middle of the rounds.
            other.sql("VACUUM")
        compare("PostgreSQL", others)


if __name__ == "__main__":
    main()
