import json
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any, Self

import httpx2

Json = dict[str, Any]
Progress = Callable[[Json], object]

_LONGEST_PAUSE = 2.0
# While it waits for a job, a server that is restarting or busy is given this long.
_PATIENCE = 60.0


class BenchwrightError(Exception):
    """The server refused a request or could not be reached, or a job did not finish."""

    def __init__(self, message: str, status: int | None = None, body: Any = None) -> None:
        super().__init__(message)
        # The HTTP status. None if there was no reply, or if a job stopped.
        self.status = status
        # The reply's JSON, or the job.
        self.body = body


class Client:
    """Paths are those under /api/v1/, such as "projects/mine/status/"."""

    def __init__(self, url: str, token: str, *, timeout: float = 300) -> None:
        self._http = httpx2.Client(
            base_url=f"{url.rstrip('/')}/api/v1/",
            headers={"Authorization": f"Token {token}"},
            timeout=timeout,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._http.close()

    def get(self, path: str, /, **parameters: Any) -> Any:
        """A parameter that is None is left out. One that the server ignores is an error."""
        given = {name: value for name, value in parameters.items() if value is not None}
        return self._send("GET", path, params=given or None)

    def send(self, method: str, path: str, /, **body: Any) -> Any:
        """POST, PUT, PATCH or DELETE. None if the reply is empty."""
        return self._send(method, path, json=body)

    def pages(self, path: str, /, **filters: Any) -> Iterator[Json]:
        """Every row of a list. A page is fetched when it is needed."""
        for number in count(1):
            page = self.get(path, **{"page_size": 1000, **filters}, page=number)
            yield from page["results"]
            if not page.get("next"):
                return

    def wait(self, job: Mapping[str, Any], progress: Progress | None = None) -> Json:
        """Returns the job's result, with its `warnings`. `progress` gets the job as it changes."""
        done = self._poll(f"jobs/{job['id']}/", progress)
        return {**done["result"], "warnings": done["warnings"]}

    def _poll(self, path: str, progress: Progress | None) -> Json:
        pause = 0.1
        last = None
        heard_at = time.monotonic()
        while True:
            try:
                job: Json = self.get(path)
            except BenchwrightError as error:
                may_pass = error.status in (None, 502, 503, 504)
                if not may_pass or time.monotonic() - heard_at > _PATIENCE:
                    raise
            else:
                heard_at = time.monotonic()
                now = (job["state"], job["message"], job["done"])
                if progress and now != last:
                    progress(job)
                last = now
                if job["state"] == "done":
                    return job
                if job["state"] in ("failed", "cancelled"):
                    raise BenchwrightError(job["message"], body=job)
            time.sleep(pause)
            pause = min(_LONGEST_PAUSE, 1.3 * pause)

    def _send(self, method: str, path: str, **content: Any) -> Any:
        if "://" in path:
            # The token must go to no other host.
            raise ValueError(f"Give a path under /api/v1/, and not {path!r}.")
        try:
            response = self._http.request(method, path, **content)
        except httpx2.RequestError as error:
            raise BenchwrightError(f"No reply from {self._http.base_url}: {error}") from error
        body = _body_of(response)
        if not response.is_success:
            detail = body.get("detail", body) if isinstance(body, dict) else response.reason_phrase
            raise BenchwrightError(f"{response.status_code}: {detail}", response.status_code, body)
        if ignored := response.headers.get("X-Ignored-Parameters"):
            raise BenchwrightError(f"{path} takes no parameter {ignored}.", response.status_code)
        return body


def _body_of(response: httpx2.Response) -> Any:
    kind = response.headers.get("Content-Type", "").partition(";")[0]
    if kind == "application/jsonl":
        return [json.loads(line) for line in response.content.split(b"\n") if line]
    if kind == "application/json":
        return response.json()
    return response.content or None
