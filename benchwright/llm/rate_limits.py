"""A model's limits on calls at once and calls a minute."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

# A process's share of the calls at once lapses after this long, in case it has died.
SHARE_SECONDS = 15
_ASK_EVERY_SECONDS = 0.25
# Where there are too few slots for all processes, another comes first after this long.
_TURN_SECONDS = 10
# Each throttled call takes one slot away, and each accepted call gives this much of one back.
_RECOVERY = 0.2


class SlotRequest(NamedTuple):
    model: str
    process: str
    limit: int
    # The calls in flight, or the share that the process has, whichever is more.
    in_use: int
    # 0 gives its share up.
    wanted: int


def fair_shares(limit: int, wanted: Mapping[str, int], now: float) -> dict[str, int]:
    """Each process in turn gets a slot, until it has enough. What is left goes round as well."""
    names = sorted(wanted)
    first = int(now / _TURN_SECONDS) % len(names)
    names = names[first:] + names[:first]
    shares = dict.fromkeys(names, 0)
    for _slot in range(limit):
        neediest = min(names, key=lambda name: (shares[name] >= wanted[name], shares[name]))
        shares[neediest] += 1
    return shares


class RateLimiter:
    def __init__(
        self,
        concurrency: int,
        share: Callable[[int, int], Awaitable[int]],
        reserve: Callable[[], Awaitable[float]] | None = None,
    ) -> None:
        """`share` takes a `SlotRequest`'s `in_use` and `wanted`, and returns this process's share.

        `reserve` takes the next moment that the rate limit allows, and returns the wait.
        """
        self._max_concurrency = concurrency
        self._concurrency = float(concurrency)
        self._in_flight = 0
        # In flight, or waiting for a slot.
        self._wanted = 0
        self._share = share
        self._granted = 0
        self._granted_until = 0.0
        self._sharing: asyncio.Task[None] | None = None
        self._ask_now = asyncio.Event()
        self._reserve = reserve
        self._not_before = 0.0
        # Whoever holds the lock is next, so callers go in the order in which they came.
        self._queue = asyncio.Lock()
        self._slot_freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        self._wanted += 1
        self._sharing = self._sharing or asyncio.create_task(self._keep_share())
        has_slot = False
        try:
            async with self._queue:
                await self._await_room()
                self._in_flight += 1
                has_slot = True
                if self._reserve:
                    await asyncio.sleep(await self._reserve())
            yield
        finally:
            self._wanted -= 1
            self._in_flight -= has_slot
            self._slot_freed.set()

    def accepted(self) -> None:
        self._concurrency = min(self._max_concurrency, self._concurrency + _RECOVERY)

    def throttled(self, seconds: float) -> None:
        """The server is over its limit: send fewer calls at once, and none for `seconds`."""
        self._concurrency = max(1, min(self._concurrency, self._granted) - 1)
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    async def give_up_share(self) -> None:
        """If no job of this process needs it, so that nobody has to wait for it to lapse."""
        while self._sharing and not self._wanted:
            self._ask_now.set()
            await asyncio.wait([self._sharing], timeout=_ASK_EVERY_SECONDS)

    async def _await_room(self) -> None:
        while True:
            now = time.monotonic()
            granted = self._granted if now < self._granted_until else 0
            if self._in_flight >= min(granted, int(self._concurrency)):
                self._slot_freed.clear()
                await self._slot_freed.wait()
            elif self._not_before > now:
                await asyncio.sleep(self._not_before - now)
            else:
                return

    async def _keep_share(self) -> None:
        while True:
            wanted = self._wanted
            if not wanted:
                self._granted = 0
            asked_at = time.monotonic()
            self._granted = await self._share(max(self._granted, self._in_flight), wanted)
            # Half of its time, as the machines' clocks may differ a little.
            self._granted_until = asked_at + SHARE_SECONDS / 2
            self._slot_freed.set()
            if wanted:
                self._ask_now.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._ask_now.wait(), _ASK_EVERY_SECONDS)
            elif not self._wanted:
                self._sharing = None
                return
