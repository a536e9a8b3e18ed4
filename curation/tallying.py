"""The triggers that keep `Tally` true, however a query is written.

They are put in after each `migrate`, and taken out before one that changes anything: SQLite drops
a table's triggers when a migration remakes it. So a change to one must ship with a migration.
"""

from typing import Any

from django.db import connection, transaction

_KEY = "project_id, dropped, stage, compared, category"
_ADD = f"ON CONFLICT ({_KEY}) DO UPDATE SET size = curation_tally.size + excluded.size"
_INTO = f"INSERT INTO curation_tally ({_KEY}, size)"


def _key(row: str, category: str = "") -> str:
    own = f"coalesce((SELECT category FROM curation_revision WHERE id = {row}.revision_id), '')"
    return (
        f"{row}.project_id AS project_id, {row}.dropped AS dropped, {row}.stage AS stage, "
        f"{row}.compared AS compared, {category or own} AS category"
    )


def _summed(*changes: str) -> str:
    rows = " UNION ALL ".join(changes)
    return (
        f"{_INTO} SELECT {_KEY}, sum(change) FROM ({rows}) AS changes WHERE true "
        f"GROUP BY {_KEY} HAVING sum(change) <> 0 {_ADD};"
    )


def _each(table: str, change: int) -> str:
    return f"SELECT {_key('q')}, {change} AS change FROM {table} q"


def _renamed(revisions: str) -> str:
    """`revisions` gives the id and query_id of each, and its category before and after."""
    holders = (
        f"FROM ({revisions}) r JOIN curation_query q ON q.id = r.query_id AND q.revision_id = r.id"
    )
    changes = (("r.was", -1), ("r.becomes", 1))
    return _summed(*(f"SELECT {_key('q', name)}, {n} AS change {holders}" for name, n in changes))


def _for_sqlite() -> dict[str, str]:
    more = f"{_INTO} SELECT {_key('NEW')}, 1 WHERE true {_ADD};"
    fewer = f"UPDATE curation_tally SET size = size - 1 WHERE ({_KEY}) = (SELECT {_key('OLD')});"
    renamed = _renamed(
        "SELECT NEW.id AS id, NEW.query_id AS query_id, "
        "OLD.category AS was, NEW.category AS becomes"
    )
    moved = "UPDATE OF dropped, stage, compared, revision_id"
    triggers = {
        "tally_insert": f"INSERT ON curation_query BEGIN {more} END",
        "tally_update": f"{moved} ON curation_query BEGIN {fewer} {more} END",
        "tally_delete": f"DELETE ON curation_query BEGIN {fewer} END",
        "tally_rename": f"UPDATE OF category ON curation_revision BEGIN {renamed} END",
    }
    return {name: f"CREATE TRIGGER {name} AFTER {rest}" for name, rest in triggers.items()}


def _for_postgresql() -> dict[str, str]:
    """Once for each statement: thousands of updates of one row in a transaction grow slow."""
    old, new, each = "OLD TABLE AS gone", "NEW TABLE AS come", "FOR EACH STATEMENT"
    more, fewer = _each("come", 1), _each("gone", -1)
    renamed = _renamed(
        "SELECT id, come.query_id, gone.category AS was, come.category AS becomes "
        "FROM gone JOIN come USING (id) WHERE gone.category <> come.category"
    )
    triggers = {
        "tally_insert": (f"INSERT ON curation_query REFERENCING {new} {each}", _summed(more)),
        "tally_update": (
            f"UPDATE ON curation_query REFERENCING {old} {new} {each}",
            _summed(fewer, more),
        ),
        "tally_delete": (f"DELETE ON curation_query REFERENCING {old} {each}", _summed(fewer)),
        "tally_rename": (f"UPDATE ON curation_revision REFERENCING {old} {new} {each}", renamed),
    }
    # A function keeps its first plan, which on an empty table would be to scan it.
    return {
        name: f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off "
        f"AS $$ BEGIN {body} RETURN NULL; END $$; "
        f"CREATE TRIGGER {name} AFTER {event} EXECUTE FUNCTION {name}()"
        for name, (event, body) in triggers.items()
    }


def remove_triggers(plan: Any = True, **signal: Any) -> None:
    drop = (
        "TRIGGER IF EXISTS {}" if connection.vendor == "sqlite" else "FUNCTION IF EXISTS {} CASCADE"
    )
    with connection.cursor() as cursor:
        for name in _for_sqlite() if plan else []:
            cursor.execute(f"DROP {drop.format(name)}")


def install_triggers(**signal: Any) -> None:
    """And count afresh, unless they are there."""
    sqlite = connection.vendor == "sqlite"
    catalogue = "sqlite_master WHERE name" if sqlite else "pg_trigger WHERE tgname"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {catalogue} = 'tally_insert'")
        if cursor.fetchone() or "curation_tally" not in connection.introspection.table_names():
            return
        with transaction.atomic():
            remove_triggers()
            for statement in (_for_sqlite() if sqlite else _for_postgresql()).values():
                cursor.execute(statement)
            cursor.execute("DELETE FROM curation_tally")
            cursor.execute(_summed(_each("curation_query", 1)))
