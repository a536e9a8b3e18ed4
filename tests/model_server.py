"""A chat completions server on loopback, which does what its `script` says, and a proxy to it."""

import json
import re
import select
import socket
import socketserver
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchwright.judging.suitability import CRITERIA


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    at: float
    # How often this model has been sent this prompt, this time included.
    number: int = 1

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    # Send blank lines for ever, or close without a word.
    hang: bool = False
    drop: bool = False


def says(content, finish="stop", usage=(20, 10), delay=0, **message):
    body = {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Response(body, delay=delay)


def thinks(content, thinking, finish="stop", usage=(20, 10)):
    """As Gemini counts: the thinking is in the total alone."""
    response = says(content, finish, usage)
    response.body["usage"]["total_tokens"] = sum(usage) + thinking
    return response


def google_fails(status, name, message, *details):
    error = {"code": status, "message": message, "status": name, "details": list(details)}
    return Response([{"error": error}], status)


def fails(status, message="No.", headers=None, **error):
    return Response({"error": {"message": message, **error}}, status, headers or {})


def opinion(reason="Fine.", **judgements):
    return json.dumps({"reason": reason, **dict.fromkeys(CRITERIA, True), **judgements})


def by_keyword(call):
    """A judge for whom a criterion is met if the answer has the criterion's last word."""
    answer = re.search(r"<graded_answer>\n(.*)\n</graded_answer>", call.prompt, re.S)[1]
    word = re.search(r"(\w+)\W*\n</criterion>", call.prompt)[1]
    return says(json.dumps({"reason": f"I looked for {word}.", "met": word in answer}))


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda call: says("OK")
        self.calls, self.lock, self.closing = [], threading.Lock(), threading.Event()
        self.inside = self.most_inside = 0
        self._counts = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def add(self, cli, name, *options):
        cli("model", "add", name, "--url", self.url, "--remote-name", name, *options)

    def to(self, model):
        return [call for call in self.calls if call.model == model]

    def respond(self, call):
        with self.lock:
            key = call.model, call.prompt
            call.number = self._counts[key] = self._counts.get(key, 0) + 1
            self.calls.append(call)
            self.inside += 1
            self.most_inside = max(self.most_inside, self.inside)
        try:
            response = self.script(call)
            self.closing.wait(response.delay)
            return response
        finally:
            with self.lock:
                self.inside -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.respond(Call(self.path, dict(self.headers), body, time.monotonic()))
        self.close_connection = response.drop or response.hang
        if response.drop:
            return
        content = response.body
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(response.status)
        length = {} if response.hang else {"Content-Length": len(content)}
        for name, value in (length | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        while response.hang and not self.server.closing.wait(0.02):
            self.wfile.write(b"\n")
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class SocksProxy(socketserver.ThreadingTCPServer):
    """SOCKS 5. Whatever host is asked for, it connects to the one port on loopback."""

    daemon_threads = True

    def __init__(self, port, login=None):
        super().__init__(("127.0.0.1", 0), _SocksHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.port = port
        self.login = login
        self.hosts = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _SocksHandler(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError, IndexError):
            if self.greet():
                self.connect()

    def read_counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def greet(self):
        self.rfile.read(1)
        method = 2 if self.server.login else 0
        if method not in self.read_counted():
            self.wfile.write(b"\x05\xff")
            return False
        self.wfile.write(bytes([5, method]))
        if not self.server.login:
            return True
        self.rfile.read(1)
        accepted = (self.read_counted().decode(), self.read_counted().decode()) == self.server.login
        self.wfile.write(bytes([1, not accepted]))
        return accepted

    def connect(self):
        by_name = self.rfile.read(4)[3] == 3
        host = self.read_counted().decode() if by_name else socket.inet_ntoa(self.rfile.read(4))
        self.rfile.read(2)
        self.server.hosts.append(host)
        with socket.create_connection(("127.0.0.1", self.server.port)) as target:
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            other_end = {self.request: target, target: self.request}
            while True:
                for source in select.select(list(other_end), [], [])[0]:
                    data = source.recv(65536)
                    if not data:
                        return
                    other_end[source].sendall(data)
