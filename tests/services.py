"""A PostgreSQL and a Redis of one's own, on loopback, which a test may stop and start."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import psycopg
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@cache
def postgresql_programs():
    """Debian keeps them off the path."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return found and Path(found).parent


class PostgreSQL:
    def __init__(self, *, durable=False):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="postgresql-")), free_port()
        self._user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
        if self._user:
            shutil.chown(self.folder, **self._user)
        self._password = secrets.token_hex(8)
        (self.folder / "password").write_text(self._password)
        self._run(
            *("initdb", "--no-sync", "-U", "owner", "-A", "password", "--pwfile", "password"),
            *("-E", "UTF8", "--locale", "C.utf8"),
        )
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        self.start()

    def url(self, name="postgres"):
        return f"postgresql://owner:{self._password}@127.0.0.1:{self.port}/{name}"

    def new_database(self, like=None):
        name, template = f"d{secrets.token_hex(6)}", (like or "template1").rpartition("/")[2]
        with psycopg.connect(self.url(), autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            # Or a crash would replay the copy, and set its sequences back.
            server.execute("CHECKPOINT")
        return self.url(name)

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", self._options)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [postgresql_programs() / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._user
        )


class Redis:
    def __init__(self, certificate=None, key=None):
        """With a certificate, it also listens for TLS, on `tls_port`."""
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._options = []
        if certificate:
            self.tls_port = free_port()
            self._options += ["--tls-port", str(self.tls_port), "--tls-auth-clients", "no"]
            self._options += ["--tls-cert-file", certificate, "--tls-key-file", key]
        self.start()

    def client(self):
        return redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen([*command, *self._options], stdout=subprocess.DEVNULL)
        for _attempt in range(200):
            try:
                with self.client() as client:
                    return client.ping()
            except redis.ConnectionError:
                time.sleep(0.05)
        raise AssertionError("Redis did not start.")

    def close(self):
        self._process.kill()
        self._process.wait()
