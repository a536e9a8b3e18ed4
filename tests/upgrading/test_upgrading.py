"""A home of 0.1.0, whose tables were made straight from the models, becomes like a new one."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from benchwright.home import FIXTURES
from curation.migrations._tally_triggers import NAMES
from tests.flows.product import Product

OLD_HOME = Path(__file__).with_name("home-0.1.0.tar.xz")
# Tallies are counted afresh, and get new ids.
RECOUNTED = "curation_tally"
TALLIES = (
    "SELECT project_id, dropped, stage, compared, category, size FROM curation_tally "
    "WHERE size > 0 ORDER BY 1, 2, 3, 4, 5"
)
SCHEMA = {
    "columns": 'SELECT t.name, c.name, c.type, c."notnull", c.pk FROM sqlite_master t, '
    "pragma_table_info(t.name) c WHERE t.type = 'table'",
    "keys": 'SELECT t.name, k."from", k."table", k."to" FROM sqlite_master t, '
    "pragma_foreign_key_list(t.name) k WHERE t.type = 'table'",
    "indexes": 'SELECT t.name, i."unique", i.partial, '
    "(SELECT group_concat(name) FROM pragma_index_info(i.name)) "
    "FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table'",
    "triggers": "SELECT sql FROM sqlite_master WHERE type = 'trigger'",
}


class Upgrade(NamedTuple):
    product: Product
    rows_before: dict
    tallies_before: list


def rows_in(home):
    """Each table's rows, by their row ids."""
    with closing(sqlite3.connect(home / "benchwright.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        tables = {}
        for (table,) in database.execute(names).fetchall():
            rows = database.execute(f"SELECT rowid AS row_id, * FROM {table}")
            tables[table] = {row["row_id"]: dict(row) for row in rows}
        return tables


def old_home(folder):
    product = Product(folder)
    with tarfile.open(OLD_HOME) as archive:
        archive.extractall(product.home, filter="data")
    return product


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory):
    product = old_home(tmp_path_factory.mktemp("upgrade"))
    upgrade = Upgrade(product, rows_in(product.home), product.sql(TALLIES))
    product.run("status", "p")
    yield upgrade
    product.close()


def test_the_old_home_has_rows_in_every_table(upgrade):
    assert [table for table, rows in upgrade.rows_before.items() if not rows] == []


def test_every_old_row_and_column_is_as_it_was(upgrade):
    rows_after = rows_in(upgrade.product.home)
    changed = set()
    for table, rows in upgrade.rows_before.items():
        if table == RECOUNTED:
            continue
        for row_id, row in rows.items():
            for column, value in row.items():
                if rows_after[table][row_id][column] != value:
                    changed.add(f"{table}.{column}")
    assert changed == set()
    assert upgrade.product.sql(TALLIES) == upgrade.tallies_before


def test_its_schema_is_that_of_a_new_home(upgrade, db):
    if connection.vendor != "sqlite":
        pytest.skip("The old home is on SQLite.")
    with connection.cursor() as cursor:
        for name, statement in SCHEMA.items():
            new = sorted(cursor.execute(statement).fetchall(), key=str)
            assert sorted(upgrade.product.sql(statement), key=str) == new, name
    applied = upgrade.product.sql("SELECT app, name FROM django_migrations")
    assert set(applied) == set(MigrationRecorder(connection).applied_migrations())


def test_no_migration_has_lost_a_trigger(db):
    """SQLite drops a table's triggers, unannounced, when a migration remakes the table."""
    statements = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
    }
    with connection.cursor() as cursor:
        cursor.execute(statements[connection.vendor])
        assert {name for (name,) in cursor.fetchall()} == set(NAMES)


@pytest.mark.parametrize(("name", "approved"), [("stands", True), ("void", False)])
def test_an_approval_stands_or_is_void_as_before(upgrade, name, approved):
    assert upgrade.product.run("set", "show", "p", name, "--json").json["approved"] is approved


def test_an_old_project_keeps_alignbenchs_settings_and_a_new_one_lacks_them(tmp_path):
    product = old_home(tmp_path)
    product.run("init", "new")
    kept = product.sql("SELECT slug FROM benchwright_project WHERE keeps_alignbench_settings")
    assert sorted(kept) == [("p",), ("q",)]
    product.close()


def test_its_rows_are_known_under_another_mapping(tmp_path):
    product = old_home(tmp_path)
    log = FIXTURES / "demo/queries-zh.jsonl"
    for mapping in ("category=", "reference="):
        result = product.run("ingest", "p", log, "--limit", 12, "--map", mapping, "--json").json
        assert (result["added"], result["known"]) == (0, 12)
    product.close()
