import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.backends.sqlite3 import base
from django.db.models.expressions import RawSQL
from filelock import FileLock

from benchwright.chunks import chunked
from benchwright.database import Lock


class DatabaseWrapper(base.DatabaseWrapper):
    def take_locks(self, locks: Sequence[Lock]) -> None:
        """Nothing to do: a transaction has the whole database from its start."""

    def wake(self, channel: str) -> None:
        """Nothing to do: SQLite cannot signal, so `sleep` is short."""

    def listening(self, channel: str) -> AbstractContextManager[None]:
        return nullcontext()

    def sleep(self, seconds: float) -> None:
        time.sleep(min(seconds, 0.1))

    def open_even_if_full(self) -> None:
        # Processes share the database through an index file, which a full disk has no room for.
        # In exclusive mode the index is in memory, and others wait until this process has ended.
        path = Path(self.settings_dict["NAME"])
        if not path.exists():
            return
        try:
            with closing(sqlite3.connect(path)) as probe:
                probe.execute("SELECT count(*) FROM sqlite_master")
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_IOERR_SHMSIZE":
                options = self.settings_dict["OPTIONS"]
                options["init_command"] = f"PRAGMA locking_mode=EXCLUSIVE;{options['init_command']}"

    def among(self, values: Sequence[int] | Sequence[str]) -> RawSQL:
        # The ORM takes longer to prepare thousands of values than SQLite to look them up.
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(values)])

    def next_ids(self, table: str, count: int) -> range:
        # Nobody else can take them, as SQLite has one writer at a time.
        assert self.in_atomic_block
        last = self.last_id(table)
        return range(last + 1, last + 1 + count)

    def last_id(self, table: str) -> int:
        with self.cursor() as cursor:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
            return int(cursor.fetchone()[0] or 0)

    def set_last_id(self, table: str, id: int) -> None:
        with self.cursor() as cursor:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, id])

    def insert_rows(
        self,
        table: str,
        columns: Sequence[str],
        constants: Sequence[Any],
        rows: Iterable[Sequence[Any]],
    ) -> None:
        quote = self.ops.quote_name
        start = f"INSERT INTO {quote(table)} ({', '.join(map(quote, columns))}) SELECT "
        start += "%s, " * len(constants) + "*"
        placeholders = f"({', '.join(['%s'] * (len(columns) - len(constants)))})"
        with self.cursor() as cursor:
            # All chunks but the last have one size, and so share a statement.
            for size, chunks in groupby(chunked(rows), key=len):
                statement = f"{start} FROM (VALUES {', '.join([placeholders] * size)})"
                values = [[*constants, *chain.from_iterable(chunk)] for chunk in chunks]
                cursor.executemany(statement, values)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                # The first read fixes the moment.
                cursor.execute("SELECT count(*) FROM sqlite_master").fetchall()
                yield
            finally:
                self.connection.rollback()

    @contextmanager
    def upgrade_lock(self) -> Iterator[None]:
        # A file, since even switching to WAL does not wait for the database's own lock.
        with FileLock(settings.HOME / "migrate.lock"):
            yield

    def refresh_statistics(self) -> None:
        """Nothing to do: SQLite's query plans are good without statistics."""

    def forget_deleted(self) -> bool:
        # What is deleted is zeroed, but the write-ahead log keeps earlier copies of the pages.
        with self.cursor() as cursor:
            busy, *_page_counts = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not busy
