"""How busy `difficulty` keeps a server that takes 200 ms a call and allows 32 at once.

.venv/bin/python benchmarks/panel_speed.py [QUERIES]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.model_server import ModelServer, fails, says

SECONDS = 0.2
AT_ONCE = 32
POSSIBLE = AT_ONCE / SECONDS


def measure(count, judge, concurrency):
    with ModelServer() as server, tempfile.TemporaryDirectory() as home:
        refused = []

        def script(call):
            if server.inside > AT_ONCE:
                refused.append(call)
                return fails(429)
            text = "Sound. [[7]]" if call.model == "j" else "It is a large number. " * 40
            return says(text, delay=SECONDS)

        def run(*arguments):
            call = [sys.executable, "-m", "benchwright", "--home", home, *map(str, arguments)]
            return subprocess.run(call, check=True, capture_output=True, text=True).stdout

        server.script = script
        log = Path(home, "log.jsonl")
        items = ({"question": f"What is {n} squared?", "reference": n * n} for n in range(count))
        log.write_text("\n".join(map(json.dumps, items)))
        run("init", "p")
        run("ingest", "p", log)
        for name in "mj":
            server.add(run, name, "--concurrency", concurrency)
        start = time.perf_counter()
        result = json.loads(run("difficulty", "p", "--models", "m", "--judge", judge, "--json"))
        seconds = time.perf_counter() - start
    assert not result["unscored"], result
    calls = len(server.calls) - len(refused)
    calling = server.calls[-1].at + SECONDS - server.calls[0].at
    rates = [f"{calls / t:.0f} a second ({calls / t / POSSIBLE:.0%})" for t in (calling, seconds)]
    print(
        f"Judge {judge}, --concurrency {concurrency}: {calls} calls, {len(refused)} refused. "
        f"First call to last: {rates[0]}. Whole command: {rates[1]}."
    )


if __name__ == "__main__":
    for case in (("builtin", AT_ONCE), ("j", AT_ONCE), ("builtin", 2 * AT_ONCE)):
        measure(int(sys.argv[1]) if sys.argv[1:] else 3200, *case)
