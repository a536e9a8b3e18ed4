"""The product as a user has it: real processes, on a home of their own."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx2 as httpx
import psycopg

from tests.flows.forking import Fork
from tests.outcome import Outcome

COMMAND = (sys.executable, "-m", "benchwright")


def wait_until(test):
    deadline = time.monotonic() + 180
    while not test():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


class Product:
    """Commands start as forks, which is quick. To test start-up itself, set `forks` to False."""

    def __init__(self, folder, command=COMMAND, patience=480):
        self.patience = patience
        self.forks = True
        self.folder, self.home, self.command = folder, folder / "home", command
        self.environment = {**os.environ, "BENCHWRIGHT_HOME": str(self.home)}
        # Or each of the many short processes would compile the product again.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self.environment.pop("DATABASE_URL", None)
        self.processes = []

    def use(self, postgresql, redis=None, like=None):
        self.environment["DATABASE_URL"] = postgresql.new_database(like)
        if redis:
            self.environment["CELERY_BROKER_URL"] = redis.url
        return self

    def start(self, *arguments, **options):
        """Takes the options of `subprocess.Popen`."""
        arguments = list(map(str, arguments))
        options = {"stdout": subprocess.PIPE, **options}
        only_pipes = all(value == subprocess.PIPE for value in options.values())
        if self.forks and self.command == COMMAND and only_pipes:
            process = Fork(arguments, self.folder, self.environment, piped=list(options))
        else:
            process = subprocess.Popen(
                [*self.command, *arguments],
                cwd=self.folder,
                env=self.environment,
                text=True,
                # A test run in the background has SIGINT ignored, and a child would inherit that.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                **options,
            )
        self.processes.append(process)
        return process

    def run(self, *arguments, status=0):
        process = self.start(*arguments, stderr=subprocess.PIPE)
        outcome = Outcome(*process.communicate(timeout=self.patience))
        assert process.returncode == status, outcome
        assert "Traceback" not in outcome.err
        return outcome

    def serve(self, command="serve", *options):
        """Start the server on a free port, and return what it announces."""
        announced = json.loads(
            self.start(command, "--port", 0, "--json", *options).stdout.readline()
        )
        self.environment["BENCHWRIGHT_URL"] = announced["url"]
        return announced

    def sql(self, statement):
        if url := self.environment.get("DATABASE_URL"):
            database = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.home / "benchwright.sqlite3", 30, isolation_level=None)
        with closing(database):
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def end_leases(self):
        """As 15 seconds would."""
        self.sql("UPDATE benchwright_job SET run_after = '2000-01-01' WHERE state = 'running'")
        self.sql("UPDATE benchwright_chunk SET lease_ends_at = '2000-01-01'")
        for table in ("benchwright_callslots", "benchwright_reservation"):
            self.sql(f"DELETE FROM {table}")

    def wait_for(self, statement):
        wait_until(lambda: self.sql(statement)[0][0])

    def token(self):
        return self.run("user", "add", "root", "--admin", "--json").json["token"]

    def api(self, url, token):
        headers = {"Authorization": f"Token {token}"}
        return httpx.Client(
            base_url=f"{url}/api/v1/", headers=headers, timeout=120, trust_env=False
        )

    def inject(self, **faults):
        """For the processes that start from now on; see injected/sitecustomize.py."""
        self.marks = self.folder / "marks"
        self.marks.mkdir()
        paths = [str(Path(__file__).with_name("injected")), os.environ.get("PYTHONPATH")]
        self.environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        self.environment.update(faults, KILL_MARKS=str(self.marks))

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdout, process.stderr)):
                pipe.close()
        self.processes.clear()
