"""Label Studio on loopback, and ways to time it and Benchwright."""

import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import closing, contextmanager

import httpx2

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
LABELLING = '<View><Text name="q" value="$question"/><TextArea name="reference" toName="q"/></View>'


def timed_command(call):
    """Seconds and peak MB from its start to its exit, and its JSON."""
    start = time.perf_counter()
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / 1024, result


class Api(httpx2.Client):
    def __init__(self, url, token):
        # A connection for each call, so that TCP's delays on a kept one count against neither.
        headers = {"Authorization": f"Token {token}", "Connection": "close"}
        super().__init__(base_url=url, headers=headers, timeout=600, trust_env=False)

    def timed(self, method, path, **options):
        request = self.build_request(method, path, **options)
        start = time.perf_counter()
        reply = self.send(request)
        return time.perf_counter() - start, reply.raise_for_status()


class Studio(Api):
    def new_project(self):
        for _attempt in range(300):
            try:
                project = {"title": "benchmark", "label_config": LABELLING}
                return self.post("projects/", json=project).json()["id"]
            except httpx2.ConnectError:
                time.sleep(1)
        raise SystemExit("Label Studio did not start.")

    def new_annotator(self, number):
        url = str(self.base_url)
        with httpx2.Client(base_url=url.removesuffix("api/"), trust_env=False, timeout=600) as site:
            site.get("user/signup/")
            form = {"email": f"a{number}@example.org", "password": secrets.token_hex(8)}
            form |= {"csrfmiddlewaretoken": site.cookies["csrftoken"], "how_find_us": "Other"}
            site.post("user/signup/", data=form)
            return Api(url, site.get("api/current-user/token").raise_for_status().json()["token"])


@contextmanager
def label_studio(venv, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(20)
    environment = {**os.environ, "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "label-studio")}
    environment |= {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false"}
    environment |= {"FEATURE_FLAGS_OFFLINE": "true", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
    command = [venv / "bin/python", "-c", LOOPBACK_ONLY, "start", "--no-browser"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port), "--enable-legacy-api-token"]
    command += ["--username", "a@example.org", "--password", token, "--user-token", token]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, cwd=folder, **quiet) as server:
        try:
            with closing(Studio(f"http://127.0.0.1:{port}/api/", token)) as studio:
                studio.new_project()
                yield studio
        finally:
            server.kill()
