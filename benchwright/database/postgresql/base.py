"""What the product needs of PostgreSQL, beyond the ORM."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error
from django.db.backends.postgresql import base

from benchwright.database import Lock

# The first half of an advisory lock's key, beside those of `locks.Scope`.
_UPGRADING = 0x62770002
_GROWN_TABLES = """
    SELECT relid::regclass::text FROM pg_stat_user_tables JOIN pg_class ON relid = pg_class.oid
    WHERE schemaname = current_schema()
    AND pg_relation_size(relid) / current_setting('block_size')::int > 2 * relpages + 20
"""


class DatabaseWrapper(base.DatabaseWrapper):
    def take_locks(self, locks: Sequence[Lock]) -> None:
        functions = {False: "pg_advisory_xact_lock", True: "pg_advisory_xact_lock_shared"}
        # A key's half has 31 bits. Two ids that share one only wait for each other needlessly.
        calls = (f"{functions[each.shared]}({each.scope:d}, {each.id % 2**31})" for each in locks)
        self._first_column(f"SELECT {', '.join(calls)}")

    def wake(self, channel: str) -> None:
        self._first_column("SELECT pg_notify(%s, '')", channel)

    @contextmanager
    def listening(self, channel: str) -> Iterator[None]:
        with self.cursor() as cursor:
            cursor.execute(f"LISTEN {self.ops.quote_name(channel)}")
        try:
            yield
        finally:
            with suppress(Error), self.cursor() as cursor:
                cursor.execute(f"UNLISTEN {self.ops.quote_name(channel)}")

    def sleep(self, seconds: float) -> None:
        self.ensure_connection()
        with self.wrap_database_errors:
            list(self.connection.notifies(timeout=seconds, stop_after=1))

    def open_even_if_full(self) -> None:
        """Nothing to do: the server can read without any free space."""

    def among(self, values: Sequence[int] | Sequence[str]) -> Any:
        return values

    def next_ids(self, table: str, count: int) -> list[int]:
        series = "SELECT nextval(%s) FROM generate_series(1, %s)"
        return sorted(self._first_column(series, self._sequence(table), count))

    def last_id(self, table: str) -> int:
        return int(
            self._first_column("SELECT pg_sequence_last_value(%s)", self._sequence(table))[0] or 0
        )

    def set_last_id(self, table: str, id: int) -> None:
        self._first_column("SELECT setval(%s, %s)", self._sequence(table), id)

    def insert_rows(
        self,
        table: str,
        columns: Sequence[str],
        constants: Sequence[Any],
        rows: Iterable[Sequence[Any]],
    ) -> None:
        quote = self.ops.quote_name
        statement = f"COPY {quote(table)} ({', '.join(map(quote, columns))}) FROM STDIN"
        with self.cursor() as cursor, self.wrap_database_errors, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row([*constants, *row])

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self.cursor() as cursor:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            try:
                # The first read fixes the moment.
                cursor.execute("SELECT 1")
                yield
            finally:
                with suppress(Error):
                    cursor.execute("ROLLBACK")

    @contextmanager
    def upgrade_lock(self) -> Iterator[None]:
        self._first_column("SELECT pg_advisory_lock(%s, 0)", _UPGRADING)
        try:
            yield
        finally:
            with suppress(Error):
                self._first_column("SELECT pg_advisory_unlock(%s, 0)", _UPGRADING)

    def refresh_statistics(self) -> None:
        # Autovacuum takes a minute to notice, and until then an import's look-ups scan the table.
        if tables := self._first_column(_GROWN_TABLES):
            with self.cursor() as cursor:
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")

    def forget_deleted(self) -> bool:
        """Nothing to do: only the database's administrator can clear its files and its log."""
        return True

    def _sequence(self, table: str) -> str:
        return str(self._first_column("SELECT pg_get_serial_sequence(%s, 'id')", table)[0])

    def _first_column(self, statement: str, *values: Any) -> list[Any]:
        with self.cursor() as cursor:
            cursor.execute(statement, values or None)
            return [row[0] for row in cursor.fetchall()]
