"""What differs between SQLite and PostgreSQL, and setting either up."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, cast

import django.db


class Backend(Protocol):
    # The project that this thread's transactions keep to, if that is known.
    project_id: int | None

    def open_even_if_full(self) -> None:
        """Called before the first query, it lets a backup read the data off a full disk."""

    def among(self, values: Sequence[int] | Sequence[str]) -> Any:
        """The right side of an `in` lookup, for thousands of values."""

    def next_ids(self, table: str, count: int) -> Sequence[int]:
        """Ids for rows that this transaction will insert."""

    def last_id(self, table: str) -> int:
        """The highest that was ever given, whether or not its row is still there."""

    def set_last_id(self, table: str, id: int) -> None: ...

    def insert_rows(
        self,
        table: str,
        columns: Sequence[str],
        constants: Sequence[Any],
        rows: Iterable[Sequence[Any]],
    ) -> None:
        """The first columns get the constants."""

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads see one moment, and keep no writer waiting."""

    def upgrade_lock(self) -> AbstractContextManager[None]:
        """Held by one process at a time."""

    def refresh_statistics(self) -> None:
        """Tell the planner that tables have grown."""

    def forget_deleted(self) -> bool:
        """Clear old copies of rows from the database's files, as far as it can. False if busy."""


backend = cast(Backend, django.db.connection)


# For what writes to no project at all, such as signing in.
NO_PROJECT = -1


def confine_to(project_id: int | None) -> None:
    """Until its request or job ends, this thread writes to no other project.

    On PostgreSQL it then waits only for that project's other writers.
    """
    backend.project_id = project_id
