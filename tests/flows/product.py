"""The product as a user has it: real processes, on a home of their own."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psycopg

from tests.support import Outcome


class Product:
    def __init__(self, folder, command=(sys.executable, "-m", "benchwright")):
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
        process = subprocess.Popen(
            [*self.command, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            # A test run in the background has SIGINT ignored, and a child would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )
        self.processes.append(process)
        return process

    def run(self, *arguments, status=0):
        process = self.start(*arguments, stderr=subprocess.PIPE)
        outcome = Outcome(*process.communicate(timeout=480))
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

    def wait_for(self, statement):
        deadline = time.monotonic() + 240
        while not self.sql(statement)[0][0]:
            assert time.monotonic() < deadline, statement
            time.sleep(0.05)

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()
            process.stdout.close()
        self.processes.clear()
