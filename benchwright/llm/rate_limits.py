"""A model's limits on calls at once and calls a minute."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

# A slot that was given up comes back after five calls that the server took.
_RECOVERY = 0.2


class RateLimiter:
    def __init__(
        self, concurrency: int, book: Callable[[], Awaitable[float]] | None = None
    ) -> None:
        """`book` takes the next moment that the rate limit allows, and gives the wait for it."""
        self._most = concurrency
        self._allowed = float(concurrency)
        self._inside = 0
        self._book = book
        self._not_before = 0.0
        # Whoever holds the lock is next, so callers go in the order in which they came.
        self._queue = asyncio.Lock()
        self._left = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._inside >= int(self._allowed) or self._not_before > time.monotonic():
                if self._inside >= int(self._allowed):
                    self._left.clear()
                    await self._left.wait()
                else:
                    await asyncio.sleep(self._not_before - time.monotonic())
            if self._book:
                await asyncio.sleep(await self._book())
            self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1
            self._left.set()

    def accepted(self) -> None:
        self._allowed = min(self._most, self._allowed + _RECOVERY)

    def throttled(self, seconds: float) -> None:
        """The server is over its limit, which is the same for every call."""
        self._allowed = max(1, self._allowed - 1)
        self._not_before = max(self._not_before, time.monotonic() + seconds)
