"""PostgreSQL, on which a project has one write transaction at a time, as it has on SQLite.

So an action that reads, decides and writes inside `atomic` is right on both, with no row locks.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error
from django.db.backends.postgresql import base

# The first halves of advisory locks' keys. The second is a project's id, or 0 for all of them.
WRITING = 0x62770001
_UPGRADING = 0x62770002
# While a transaction waits for this lock, every project's writers queue behind it. So it gives up
# after a short time, lets them through, and tries again.
_LOCK_ALL_PROJECTS = f"""
    DO $$ DECLARE spell int := 0; usual text := current_setting('lock_timeout'); BEGIN LOOP
        spell := least(spell + 100, 2000);
        BEGIN
            PERFORM set_config('lock_timeout', spell::text, true);
            PERFORM pg_advisory_xact_lock({WRITING}, 0);
            PERFORM set_config('lock_timeout', usual, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(spell / 500.0);
        END;
    END LOOP; END $$
"""
_GROWN_TABLES = """
    SELECT relid::regclass::text FROM pg_stat_user_tables JOIN pg_class ON relid = pg_class.oid
    WHERE schemaname = current_schema()
    AND pg_relation_size(relid) / current_setting('block_size')::int > 2 * relpages + 20
"""


class DatabaseWrapper(base.DatabaseWrapper):
    project_id: int | None = None

    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        if not autocommit:
            self._lock_for_writing()

    def _lock_for_writing(self) -> None:
        lock_one_project = (
            f"SELECT pg_advisory_xact_lock_shared({WRITING}, 0), "
            f"pg_advisory_xact_lock({WRITING}, {self.project_id})"
        )
        try:
            with self.cursor() as cursor:
                cursor.execute(lock_one_project if self.project_id else _LOCK_ALL_PROJECTS)
        except BaseException:
            # `atomic` has not been entered, so nothing else would end the transaction.
            self.close()
            raise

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
