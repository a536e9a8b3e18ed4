"""How fast `ingest` is, beside Label Studio, and how it grows.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/ingest.py [--label-studio VENV]

VENV is a virtual environment of its own that has `label-studio`. Run this alone.
"""

import argparse
import gzip
import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

SMALL, LARGE, ROUNDS = 100_000, 1_000_000, 3

# Label Studio calls out whatever its settings say, so its process can look up loopback only.
LOOPBACK_ONLY = """
import socket, sys
look_up = socket.getaddrinfo
def guarded(host, *rest, **options):
    if host not in ("127.0.0.1", "localhost", None, ""):
        raise socket.gaierror("loopback only")
    return look_up(host, *rest, **options)
socket.getaddrinfo = guarded
from label_studio.server import main
main()
"""


def rows(count):
    """Real short questions, each with an id. One in fifty is given personal data."""
    path = Path(os.environ["BENCHWRIGHT_TEST_DATA"], "queries/short-250k.jsonl.gz")
    with gzip.open(path, "rt", encoding="utf-8") as file:
        questions = [json.loads(line)["question"] for line in file]
    for number, question in enumerate(islice(cycle(questions), count)):
        contact = f" 139{number:08} or u{number}@example.org" if number % 50 == 0 else ""
        yield {"id": f"q{number}", "question": question + contact}


def ingest(log, count):
    """Seconds and peak MB of the whole command, from its start to its exit."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "benchwright", "--home", home]
        subprocess.run([*command, "init", "p"], check=True, capture_output=True)
        start = time.perf_counter()
        call = [*command, "ingest", "p", log, "--json"]
        with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            result = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
    assert result["added"] == count, result
    assert result["redacted"] > count / 60, result
    return seconds, usage.ru_maxrss / 1024


@contextmanager
def label_studio(venv, folder):
    """Yields a function that times one import. The server's start is not counted."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(20)
    environment = {**os.environ, "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "label-studio")}
    environment |= {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false"}
    environment |= {"FEATURE_FLAGS_OFFLINE": "true", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
    command = [venv / "bin/python", "-c", LOOPBACK_ONLY, "start", "--no-browser"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port), "--enable-legacy-api-token"]
    command += ["--username", "a@example.org", "--password", token, "--user-token", token]

    def post(path, body):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        with urlopen(Request(f"http://127.0.0.1:{port}/api/{path}", body, headers)) as response:
            return json.load(response)

    def new_project():
        for _attempt in range(300):
            try:
                return post("projects/", b'{"title": "benchmark"}')["id"]
            except URLError:
                time.sleep(1)
        raise SystemExit("Label Studio did not start.")

    def timed_import():
        project, body = new_project(), json.dumps(list(rows(SMALL))).encode()
        start = time.perf_counter()
        assert post(f"projects/{project}/import", body)["task_count"] == SMALL
        return time.perf_counter() - start

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, cwd=folder, **quiet) as server:
        try:
            new_project()
            yield timed_import
        finally:
            server.kill()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    venv = parser.parse_args().label_studio
    with tempfile.TemporaryDirectory() as scratch:
        logs = {count: Path(scratch, f"{count}.jsonl") for count in (SMALL, LARGE)}
        for count, log in logs.items():
            with log.open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows(count))
        small = statistics.median(ingest(logs[SMALL], SMALL)[0] for _ in range(ROUNDS))
        print(f"{SMALL:,} rows: {small:.1f} s, {SMALL / small:,.0f} rows/s", flush=True)
        if venv:
            with label_studio(venv.resolve(), Path(scratch)) as timed_import:
                theirs = statistics.median(timed_import() for _ in range(ROUNDS))
            print(
                f"Label Studio: {theirs:.1f} s; ours is {theirs / small:.1f} times its rate",
                flush=True,
            )
        large, peak = ingest(logs[LARGE], LARGE)
        print(f"{LARGE:,} rows: {large:.1f} s, {large / small:.1f} times as long, {peak:.0f} MB")


if __name__ == "__main__":
    main()
