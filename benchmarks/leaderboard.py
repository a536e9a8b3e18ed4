"""How fast the leaderboard of 50 models by 1,000 items opens, over HTTP on loopback.

    .venv/bin/python benchmarks/leaderboard.py

The ratios are to the page of the same release's items. Run this alone.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from servers import Api

MODELS = 50
ITEMS = 1000
CATEGORIES = 8
PASSWORD = "plum-orchard-91"


def fill(folder, run):
    chance = random.Random(0)
    items = [
        {"id": n, "category": f"c{n % CATEGORIES}", "question": f"{n} + {n}?", "reference": 2 * n}
        for n in range(1, ITEMS + 1)
    ]
    records = (
        {"question_id": n, "model_id": f"m{model}", "rater": "recorded"}
        | {"answer": f"It is {2 * n + (chance.random() > model / MODELS)}."}
        | {"score": chance.randint(1, 10)}
        for model in range(MODELS)
        for n in range(1, ITEMS + 1)
    )
    for name, rows in (("items", items), ("records", records)):
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
    run("init", "p")
    run("adopt", "p", "1", folder / "items")
    run("record", "p", folder / "records")
    models = ",".join(f"m{model}" for model in range(MODELS))
    assert run("evaluate", "p", "1", "--models", models)["scored"] == MODELS * ITEMS


def sign_in(client, password_link):
    path = urlsplit(password_link).path
    form = client.get(path).text
    fields = dict.fromkeys(re.findall(r'type="password" name="(\w+)"', form), PASSWORD)
    client.post(path, data={**fields, "csrfmiddlewaretoken": client.cookies["benchwright_csrf"]})


def main():
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "benchwright", "--home", Path(scratch, "home")]

        def run(*arguments):
            done = subprocess.run([*command, *arguments, "--json"], check=True, capture_output=True)
            return json.loads(done.stdout)

        fill(Path(scratch), run)
        user = run("user", "add", "cora", "--project", "p", "--role", "curator")
        serve = [*command, "serve", "--port", "0", "--json"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                client = Api(json.loads(server.stdout.readline())["url"], user["token"])
                sign_in(client, user["invite_url"])
                measure(client)
            finally:
                server.kill()


def measure(client):
    pages = {
        "the release's items": "releases/1/items/",
        "leaderboard of runs": "leaderboard/1/?judge=builtin",
        "leaderboard of recorded ratings": "leaderboard/1/?judge=recorded",
        "health": "leaderboard/1/health/",
        "two models": "leaderboard/1/compare/",
    }
    usual = None
    for name, path in pages.items():
        times = [client.timed("GET", f"/p/p/{path}")[0] for _try in range(9)]
        median = statistics.median(times)
        usual = usual or median
        print(f"{name}: first {times[0]:.2f} s, median {median:.2f} s, {median / usual:.0f} times")


if __name__ == "__main__":
    main()
