"""Starting the product in a fork of a process that has already imported it.

Python and Django take over a second to start, and the tests start hundreds of commands. A fork is
as much a process of its own: it has its own settings and files, takes signals and can be killed.
"""

import importlib
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import connections
from django.utils.functional import empty

from benchwright.cli import main

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(["tests.flows.preloaded"])


class Fork:
    """A running command, with the part of `subprocess.Popen`'s interface that tests use."""

    def __init__(self, arguments, cwd, env, piped):
        """`piped` names the streams to connect: "stdin", "stdout" or "stderr"."""
        self.args = arguments
        self.stdin = self.stdout = self.stderr = None
        child_ends = {}
        for name in piped:
            reading, writing = _server.Pipe(duplex=False)
            if name == "stdin":
                child_ends[name] = reading
                self.stdin = _as_file(writing, "w")
            else:
                child_ends[name] = writing
                setattr(self, name, _as_file(reading, "r"))
        self._process = _server.Process(
            target=_run_command, args=(arguments, cwd, env, child_ends), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid
        for end in child_ends.values():
            end.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, input="", timeout=None):
        # Both are read at once, or the command would stop when the other pipe is full.
        readers = ThreadPoolExecutor()
        out = readers.submit(self.stdout.read)
        err = readers.submit(self.stderr.read) if self.stderr else None
        readers.shutdown(wait=False)
        if self.stdin:
            with self.stdin:
                self.stdin.write(input)
        self.wait(timeout)
        texts = out.result(timeout), err and err.result(timeout)
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()
        return texts

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _as_file(end, mode):
    with end:
        return os.fdopen(os.dup(end.fileno()), mode, encoding="utf-8")


def _run_command(arguments, cwd, env, pipes):
    """Runs in the fork."""
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _connect_streams(pipes)
    _forget_settings()
    # A new interpreter would find this on PYTHONPATH. It does nothing unless a fault is asked for.
    importlib.import_module("tests.flows.injected.sitecustomize")
    sys.argv = ["benchwright", *arguments]
    main()


def _connect_streams(pipes):
    for descriptor, name in enumerate(["stdin", "stdout", "stderr"]):
        if name in pipes:
            with pipes[name] as end:
                os.dup2(end.fileno(), descriptor)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)


def _forget_settings():
    """So that `main` reads them from this process's environment."""
    for connection in connections.all(initialized_only=True):
        del connections[connection.alias]
    connections.__init__()
    vars(connections).pop("settings", None)
    settings._wrapped = empty
    sys.modules.pop("benchwright.settings", None)
