"""Remote calls for code that is not async. They all run in one event loop, in its own thread."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from benchwright.llm.endpoint import Endpoint
from benchwright.llm.rate_limits import RateLimiter, SlotRequest
from benchwright.llm.remote import RemoteModel
from benchwright.llm.replies import ChatRequest, Reply

# Reserves a call. It takes the model's name and the seconds between its calls, and returns the
# seconds to wait.
Reserve = Callable[[str, float], float]
# Returns how many calls at once are this process's.
Share = Callable[[SlotRequest], int]

_starting = threading.Lock()
# Reserving a call waits for the database, which must not block the event loop.
_reservations = ThreadPoolExecutor(1, "reservations")


class Caller:
    """One job's client for a model. Its limits are shared with the process's other jobs."""

    def __init__(
        self, endpoint: Endpoint, reserve: Reserve, share: Share, *, pay_once: bool = False
    ) -> None:
        """With `pay_once`, a prompt is not retried after an attempt that was billed."""
        with _starting:
            self._loop = _loop()
            self._limiter = _shared_limiter(
                endpoint.name,
                endpoint.url,
                endpoint.concurrency,
                endpoint.rate_limit,
                reserve,
                share,
            )
        self._model = RemoteModel(endpoint, self._limiter, pay_once=pay_once)

    @property
    def outage(self) -> str:
        return self._model.outage

    def submit(self, request: ChatRequest) -> Future[Reply]:
        return asyncio.run_coroutine_threadsafe(self._model.answer(request), self._loop)

    def halt(self) -> None:
        self._loop.call_soon_threadsafe(self._model.halt)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._model.close(), self._loop).result()
        asyncio.run_coroutine_threadsafe(self._limiter.give_up_share(), self._loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model calls", daemon=True).start()
    return loop


@cache
def _shared_limiter(
    name: str, url: str, concurrency: int, rate_limit: int | None, reserve: Reserve, share: Share
) -> RateLimiter:
    """One for each model. The URL is only there as a part of the cache's key."""
    process = secrets.token_hex(16)

    def ask_for_share(in_use: int, wanted: int) -> Awaitable[int]:
        request = SlotRequest(name, process, concurrency, in_use, wanted)
        return asyncio.wrap_future(_reservations.submit(share, request))

    if not rate_limit:
        return RateLimiter(concurrency, ask_for_share)
    return RateLimiter(
        concurrency,
        ask_for_share,
        lambda: asyncio.wrap_future(_reservations.submit(reserve, name, 60 / rate_limit)),
    )
