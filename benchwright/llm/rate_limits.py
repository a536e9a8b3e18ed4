"""A model's limits on calls at once and calls a minute."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

# Each throttled call takes one slot away, and each accepted call gives this much of one back.
_RECOVERY = 0.2


class RateLimiter:
    def __init__(
        self, concurrency: int, reserve: Callable[[], Awaitable[float]] | None = None
    ) -> None:
        """`reserve` takes the next moment that the rate limit allows, and returns the wait."""
        self._max_concurrency = concurrency
        self._concurrency = float(concurrency)
        self._in_flight = 0
        self._reserve = reserve
        self._not_before = 0.0
        # Whoever holds the lock is next, so callers go in the order in which they came.
        self._queue = asyncio.Lock()
        self._slot_freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._in_flight >= int(self._concurrency) or self._not_before > time.monotonic():
                if self._in_flight >= int(self._concurrency):
                    self._slot_freed.clear()
                    await self._slot_freed.wait()
                else:
                    await asyncio.sleep(self._not_before - time.monotonic())
            if self._reserve:
                await asyncio.sleep(await self._reserve())
            self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._slot_freed.set()

    def accepted(self) -> None:
        self._concurrency = min(self._max_concurrency, self._concurrency + _RECOVERY)

    def throttled(self, seconds: float) -> None:
        """The server is over its limit: send fewer calls at once, and none for `seconds`."""
        self._concurrency = max(1, self._concurrency - 1)
        self._not_before = max(self._not_before, time.monotonic() + seconds)
