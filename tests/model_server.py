"""A chat completions server on loopback, which does what its `script` says."""

import json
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


def fails(status, message="No.", headers=None, **error):
    return Response({"error": {"message": message, **error}}, status, headers or {})


def opinion(reason="Fine.", **judgements):
    return json.dumps({"reason": reason, **dict.fromkeys(CRITERIA, True), **judgements})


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
