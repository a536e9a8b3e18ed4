"""The web server, with its other processes beside it."""

import errno
import ipaddress
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from benchwright import logs
from benchwright.errors import Refused
from benchwright.request_body import Channel

THREADS = 8
MAX_UPLOAD_BYTES = 2 * 1024**3

logger = logging.getLogger(__name__)


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=_port, default=8000, help="default: 8000; 0 picks one")


def _port(value: str) -> int:
    if not value.isdecimal() or int(value) > 65535:
        raise ArgumentTypeError(f"{value!r} is not a port from 0 to 65535")
    return int(value)


def listen(host: str, port: int) -> socket.socket:
    """Take the port. This is apart from `serve`, so that `demo` can fail before its long run."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Refused(f"Port {port} is in use; choose another with --port.") from error
        raise Refused(f"Cannot listen on {host}, port {port}: {error}.") from error


def add_child_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--until-stdin-closes", action="store_true", help=SUPPRESS)


def end_with_parent(end: Callable[[], None] = lambda: os._exit(0)) -> None:
    """Call `end` when standard input closes, as it does however the parent process ends."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        end()

    threading.Thread(target=wait, daemon=True).start()


def serve(
    listener: socket.socket,
    announce: Callable[[str], None],
    *,
    processes: int = 1,
    worker: bool = True,
) -> None:
    """Serve until interrupted. `announce` gets the site's URL."""
    address, port = listener.getsockname()[:2]
    host = f"[{address}]" if ":" in address else address
    # Loopback keeps its short list of names, which stops DNS rebinding. Elsewhere the names by
    # which people reach the machine are unknown, unless BENCHWRIGHT_URL gives one.
    known = ipaddress.ip_address(address).is_loopback or settings.PUBLIC_URL
    settings.ALLOWED_HOSTS.append(host if known else "*")
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        ident="Benchwright",
        max_request_body_size=MAX_UPLOAD_BYTES,
        **_behind_proxy(),
    )
    server.channel_class = Channel  # type: ignore[union-attr]
    logs.enable_service_logs(settings.LOG_LEVEL)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shared = listener.fileno()
    for _each in range(processes - 1):
        _start_child(["serve", "--socket", str(shared)], descriptors=[shared])
    if worker:
        # In its own process, so that a model that exhausts memory cannot take the site down.
        _start_child(["worker"], descriptors=[])
    announce(f"http://{host}:{port}")
    server.run()


def _behind_proxy() -> dict[str, Any]:
    """An https address means that a proxy ends TLS, and that nobody else can reach this port."""
    if urlsplit(settings.PUBLIC_URL).scheme != "https":
        return {}
    trusted = {"x-forwarded-for", "x-forwarded-proto"}
    return {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": trusted}


def _start_child(arguments: list[str], descriptors: list[int]) -> None:
    threading.Thread(target=_keep_running, args=(arguments, descriptors), daemon=True).start()


def _keep_running(arguments: list[str], descriptors: list[int]) -> None:
    """Run a `benchwright` command as a child process, and start it again whenever it ends."""
    # -P keeps the working folder off the path, where an `exports` folder would be found.
    command = [sys.executable, "-P", "-m", "benchwright", *arguments, "--until-stdin-closes"]
    pause = 1
    while True:
        started = time.monotonic()
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, pass_fds=descriptors, start_new_session=True
        ) as child:
            facts = {"command": arguments[0], "status": child.wait()}
        logger.error("process.ended", extra={"facts": facts})
        # One that cannot start at all must not fill the log.
        pause = 1 if time.monotonic() - started > 60 else min(2 * pause, 30)
        time.sleep(pause)
