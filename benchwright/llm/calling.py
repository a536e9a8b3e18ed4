"""Remote calls for code that is not async. They all run in one event loop, in its own thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from benchwright.llm.endpoint import Endpoint
from benchwright.llm.rate_limits import RateLimiter
from benchwright.llm.remote import RemoteModel
from benchwright.llm.replies import ChatRequest, Reply

# Takes a model's name and the seconds between its calls, and gives the seconds to wait.
Book = Callable[[str, float], float]

_starting = threading.Lock()
# Booking can block, which the loop must not.
_clerk = ThreadPoolExecutor(1, "booking")


class Caller:
    """One job's line to a model. Its limits are shared with the process's other jobs."""

    def __init__(self, endpoint: Endpoint, book: Book, *, pay_once: bool = False) -> None:
        """With `pay_once`, a try that cost money is a prompt's last."""
        with _starting:
            self._loop = _loop()
            gate = _gate(
                endpoint.name, endpoint.url, endpoint.concurrency, endpoint.rate_limit, book
            )
        self._model = RemoteModel(endpoint, gate, pay_once=pay_once)

    @property
    def outage(self) -> str:
        return self._model.outage

    def submit(self, request: ChatRequest) -> Future[Reply]:
        return asyncio.run_coroutine_threadsafe(self._model.answer(request), self._loop)

    def halt(self) -> None:
        self._loop.call_soon_threadsafe(self._model.halt)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._model.close(), self._loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model calls", daemon=True).start()
    return loop


@cache
def _gate(name: str, url: str, concurrency: int, rate_limit: int | None, book: Book) -> RateLimiter:
    if not rate_limit:
        return RateLimiter(concurrency)
    return RateLimiter(
        concurrency, lambda: asyncio.wrap_future(_clerk.submit(book, name, 60 / rate_limit))
    )
