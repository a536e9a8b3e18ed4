"""The triggers that keep `Tally` true, however a query is written. For migrations only.

SQLite remakes a table for most changes to it, which drops the table's own triggers and trips over
those that name it. So a migration that changes `Query`, `Revision` or `Tally` is written as

    operations = [DROP_TRIGGERS, migrations.AddField(...), CREATE_TRIGGERS]

Released migrations run this code, so other triggers belong in a new file.
"""

from typing import Any

from django.db import migrations

NAMES = ("tally_insert", "tally_update", "tally_delete", "tally_rename")

_KEY = "project_id, dropped, stage, compared, category"
_INSERT = f"INSERT INTO curation_tally ({_KEY}, size)"
_OR_ADD = f"ON CONFLICT ({_KEY}) DO UPDATE SET size = curation_tally.size + excluded.size"


def _key_of(query: str, category: str = "") -> str:
    """The columns that say which tally a query counts in."""
    current = (
        f"coalesce((SELECT category FROM curation_revision WHERE id = {query}.revision_id), '')"
    )
    return (
        f"{query}.project_id AS project_id, {query}.dropped AS dropped, {query}.stage AS stage, "
        f"{query}.compared AS compared, {category or current} AS category"
    )


def _changes_for(queries: str, change: int) -> str:
    return f"SELECT {_key_of('q')}, {change} AS change FROM {queries} q"


def _apply(*changes: str) -> str:
    rows = " UNION ALL ".join(changes)
    return (
        f"{_INSERT} SELECT {_KEY}, sum(change) FROM ({rows}) AS changes WHERE true "
        f"GROUP BY {_KEY} HAVING sum(change) <> 0 {_OR_ADD};"
    )


def _apply_rename(revisions: str) -> str:
    """`revisions` gives the id and query_id of each, and its category before and after."""
    queries = (
        f"FROM ({revisions}) r JOIN curation_query q ON q.id = r.query_id AND q.revision_id = r.id"
    )
    return _apply(
        f"SELECT {_key_of('q', 'r.was')}, -1 AS change {queries}",
        f"SELECT {_key_of('q', 'r.becomes')}, 1 AS change {queries}",
    )


def _for_sqlite() -> list[str]:
    add = f"{_INSERT} SELECT {_key_of('NEW')}, 1 WHERE true {_OR_ADD};"
    remove = (
        f"UPDATE curation_tally SET size = size - 1 WHERE ({_KEY}) = (SELECT {_key_of('OLD')});"
    )
    rename = _apply_rename(
        "SELECT NEW.id AS id, NEW.query_id AS query_id, "
        "OLD.category AS was, NEW.category AS becomes"
    )
    moved = "UPDATE OF dropped, stage, compared, revision_id"
    triggers = {
        "tally_insert": f"INSERT ON curation_query BEGIN {add} END",
        "tally_update": f"{moved} ON curation_query BEGIN {remove} {add} END",
        "tally_delete": f"DELETE ON curation_query BEGIN {remove} END",
        "tally_rename": f"UPDATE OF category ON curation_revision BEGIN {rename} END",
    }
    return [f"CREATE TRIGGER {name} AFTER {rest}" for name, rest in triggers.items()]


def _for_postgresql() -> list[str]:
    """Once for each statement: thousands of updates of one row in a transaction grow slow."""
    old = "OLD TABLE AS old_rows"
    new = "NEW TABLE AS new_rows"
    added = _changes_for("new_rows", 1)
    removed = _changes_for("old_rows", -1)
    rename = _apply_rename(
        "SELECT id, new_rows.query_id, old_rows.category AS was, new_rows.category AS becomes "
        "FROM old_rows JOIN new_rows USING (id) WHERE old_rows.category <> new_rows.category"
    )
    triggers = {
        "tally_insert": (f"INSERT ON curation_query REFERENCING {new}", _apply(added)),
        "tally_update": (
            f"UPDATE ON curation_query REFERENCING {old} {new}",
            _apply(removed, added),
        ),
        "tally_delete": (f"DELETE ON curation_query REFERENCING {old}", _apply(removed)),
        "tally_rename": (f"UPDATE ON curation_revision REFERENCING {old} {new}", rename),
    }
    # A function keeps its first plan, which on an empty table would be to scan it.
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off "
        f"AS $$ BEGIN {body} RETURN NULL; END $$; "
        f"CREATE TRIGGER {name} AFTER {event} FOR EACH STATEMENT EXECUTE FUNCTION {name}()"
        for name, (event, body) in triggers.items()
    ]


def drop_triggers(apps: Any, schema_editor: Any) -> None:
    for name in NAMES:
        if schema_editor.connection.vendor == "sqlite":
            schema_editor.execute(f"DROP TRIGGER IF EXISTS {name}")
        else:
            schema_editor.execute(f"DROP FUNCTION IF EXISTS {name} CASCADE")


def create_triggers(apps: Any, schema_editor: Any) -> None:
    """And count afresh, for what was written while they were gone."""
    drop_triggers(apps, schema_editor)
    statements = {"sqlite": _for_sqlite(), "postgresql": _for_postgresql()}
    for statement in statements[schema_editor.connection.vendor]:
        schema_editor.execute(statement)
    schema_editor.execute("DELETE FROM curation_tally")
    schema_editor.execute(_apply(_changes_for("curation_query", 1)))


DROP_TRIGGERS = migrations.RunPython(drop_triggers, create_triggers)
CREATE_TRIGGERS = migrations.RunPython(create_triggers, drop_triggers)
