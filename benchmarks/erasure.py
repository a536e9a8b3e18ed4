"""The erasure page, and the search for a query's words, with few long queries and with many.

    BENCHWRIGHT_TEST_DATA=… .venv/bin/python benchmarks/erasure.py

The queries are Arena-Hard's prompts, two at a time behind one system prompt. Run this alone.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from itertools import islice, permutations
from pathlib import Path

from leaderboard import sign_in
from public_data import rows
from servers import Api

SIZES = (50, 5000)
SYSTEM = "You are the assistant of Harbour Bank. Answer briefly, and give no legal advice. " * 30
PRIVATE = "My name is Dana Whitfield. I lost my job after the walrus incident last spring."


def write_log(path, size):
    prompts = [row["prompt"] for row in rows("queries/arena-hard.jsonl")]
    others = ("\n".join(pair) for pair in permutations(prompts, 2))
    questions = [PRIVATE, *islice(others, size - 1)]
    path.write_text("\n".join(json.dumps({"question": SYSTEM + each}) for each in questions))


def measure(folder, size):
    command = [sys.executable, "-m", "benchwright", "--home", folder / "home"]

    def run(*arguments):
        done = subprocess.run([*command, *arguments, "--json"], check=True, capture_output=True)
        return json.loads(done.stdout)

    write_log(folder / "log.jsonl", size)
    run("init", "p")
    run("ingest", "p", folder / "log.jsonl")
    run("query", "comment", "p", "2", f"Like this one: {SYSTEM[-200:]}{PRIVATE}")
    user = run("user", "add", "cora", "--project", "p", "--role", "curator")
    serve = [*command, "serve", "--port", "0", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            client = Api(json.loads(server.stdout.readline())["url"], user["token"])
            sign_in(client, user["invite_url"])
            page = "/p/p/queries/1/erase/"
            assert "<del>My name is" in client.get(f"{page}?search").text
            return {
                name: statistics.median(client.timed("GET", path)[0] for _try in range(9))
                for name, path in {"the page": page, "the search": f"{page}?search"}.items()
            }
        finally:
            server.kill()


def main():
    times = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            times.append(measure(Path(scratch), size))
    few, many = times
    for name in few:
        print(f"{name}: {few[name]:.3f} s, {many[name]:.3f} s, {many[name] / few[name]:.1f} times")


if __name__ == "__main__":
    main()
