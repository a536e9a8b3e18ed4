"""Faults for the product's own processes, which find this on PYTHONPATH.

KILL_AT: `before` or `after` a stage's first results are committed, or at its `end`. Each stage is
killed once, as the marks in KILL_MARKS record, or with KILL_ALWAYS every time. KILL_PARENT takes
the server along. NO_CONNECTIONS keeps the process from calling anything.
"""

import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path


def kill(lease):
    mark = Path(os.environ["KILL_MARKS"], lease.job.stage)
    if not mark.exists() or os.environ.get("KILL_ALWAYS"):
        mark.touch()
        if os.environ.get("KILL_PARENT"):
            os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)


def arm(**signal):
    from benchwright.jobs.lease import Lease

    connection_created.disconnect(arm)
    commit, finish, moment = Lease.commit, Lease.finish, os.environ["KILL_AT"]

    @contextmanager
    def fatal_commit(lease, *, advance=0, **options):
        with commit(lease, advance=advance, **options):
            yield
            if advance and moment == "before":
                kill(lease)
        if advance and moment == "after":
            kill(lease)

    def fatal_finish(lease, state, *rest):
        if state == "done":
            kill(lease)
        finish(lease, state, *rest)

    Lease.commit, Lease.finish = fatal_commit, fatal_finish


def refuse_connections(event, arguments):
    looks_up = event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "0.0.0.0", None)
    if looks_up or event in ("socket.connect", "socket.gethostbyname", "socket.sendto"):
        raise OSError("this process may call nothing")


if os.environ.get("KILL_AT"):
    from django.db.backends.signals import connection_created

    connection_created.connect(arm)
if os.environ.get("NO_CONNECTIONS"):
    sys.addaudithook(refuse_connections)
