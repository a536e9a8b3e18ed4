"""What a backup holds: a zip archive with a manifest, a JSON Lines file for each table, and files.

Rows are read and written through the models as its migrations leave them, so it opens on either
database and in any later version.
"""

import base64
import json
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

FORMAT = "benchwright-backup"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
FILES = "files/"

_DJANGO_APPS = ("auth", "contenttypes", "sessions")
# Tables that are not backed up. Stored files are copied as files, and the other tables hold passing
# state or can be derived. The manifest lists them, so that a later version can choose otherwise.
LEFT_OUT = {
    *("benchwright_storedfile", "benchwright_storedblock", "benchwright_worker"),
    *("benchwright_pace", "benchwright_signinattempt", "curation_tally"),
    *("benchwright_chunk", "benchwright_callslots", "benchwright_reservation"),
    *("benchwright_user_groups", "benchwright_user_user_permissions"),
}

Convert = Callable[[Any], Any]


def member_of(table: str) -> str:
    """The name of a table's file in the archive."""
    return f"tables/{table}.jsonl"


def tables_at(
    migrations: Iterable[tuple[str, str]], left_out: Collection[str] = LEFT_OUT
) -> dict[str, type[models.Model]]:
    """The models by table name, as these migrations leave them."""
    state = MigrationLoader(None).project_state(list(migrations))
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.app_label not in _DJANGO_APPS and model._meta.db_table not in left_out
    }


def to_json(value: object) -> str:
    """For the values that JSON has no type for."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    assert isinstance(value, bytes | memoryview)
    return base64.b64encode(value).decode()


def from_json(field: "models.Field[Any, Any]") -> Convert | None:
    """The function that turns a backup's value into the database's, if the field needs one."""
    if isinstance(field, models.JSONField):
        return json.dumps
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    if isinstance(field, models.UUIDField):
        return lambda text: UUID(text).hex
    if isinstance(field, models.DateTimeField):
        adapt = connection.ops.adapt_datetimefield_value
        return lambda text: adapt(datetime.fromisoformat(text))
    return None
