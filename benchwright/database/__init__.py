"""What differs between SQLite and PostgreSQL, and setting either up."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, cast

import django.db


class Lock(NamedTuple):
    scope: int
    id: int
    shared: bool = False


class Backend(Protocol):
    def take_locks(self, locks: Sequence[Lock]) -> None:
        """In this order, until the transaction ends. Use the functions of `locks.py`."""

    def wake(self, channel: str) -> None:
        """When this transaction commits, end the `sleep` of whoever is listening."""

    def listening(self, channel: str) -> AbstractContextManager[None]: ...

    def sleep(self, seconds: float) -> None:
        """It may end sooner."""

    def open_even_if_full(self) -> None:
        """Call it before the first query, so that a backup can read a database on a full disk."""

    def among(self, values: Sequence[int] | Sequence[str]) -> Any:
        """The right side of an `in` lookup, for thousands of values."""

    def next_ids(self, table: str, count: int) -> Sequence[int]:
        """Ids for rows that this transaction will insert."""

    def last_id(self, table: str) -> int:
        """The highest id that was ever given out, whether or not its row is still there."""

    def set_last_id(self, table: str, id: int) -> None: ...

    def insert_rows(
        self,
        table: str,
        columns: Sequence[str],
        constants: Sequence[Any],
        rows: Iterable[Sequence[Any]],
    ) -> None:
        """Insert the rows. The first columns get the `constants`, and the rest a row's values."""

    def snapshot(self) -> AbstractContextManager[None]:
        """Inside it, all reads see the same state of the database, and block no writer."""

    def upgrade_lock(self) -> AbstractContextManager[None]:
        """A lock for migrating and restoring, which one process holds at a time."""

    def refresh_statistics(self) -> None:
        """Tell the planner that tables have grown."""

    def forget_deleted(self) -> bool:
        """Clear old copies of rows from the database's files, as far as it can. False if busy."""


backend = cast(Backend, django.db.connection)
