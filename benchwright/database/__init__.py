"""What differs between SQLite and PostgreSQL, and setting either up."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, cast

import django.db


class Backend(Protocol):
    # The only project that this thread writes to, if that is known. See `confine_to`.
    project_id: int | None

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


# For what writes to no project at all, such as signing in.
NO_PROJECT = -1


def confine_to(project_id: int | None) -> None:
    """Declare that this thread writes only to one project, until its request or job ends.

    On PostgreSQL it then waits only for that project's other writers.
    """
    backend.project_id = project_id
