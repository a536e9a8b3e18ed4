"""Checking a backup, and filling an empty home from it."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, Error, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from benchwright import home
from benchwright.access import COMMAND_LINE, audit
from benchwright.backups import layout
from benchwright.backups.writing import counts_of
from benchwright.database import backend
from benchwright.database.upgrading import create_tables, has_unknown_migrations, pending_migrations
from benchwright.errors import Refused

Manifest = dict[str, Any]
_MOST_MANIFEST_BYTES = 16 * 1024**2
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
_CONTENT_ERRORS = (ValueError, KeyError, TypeError, AttributeError)


def check_backup(path: Path) -> dict[str, Any]:
    with _open_verified(path) as (_archive, manifest):
        return counts_of(manifest)


def restore_backup(path: Path) -> dict[str, Any]:
    """The rows go in in one transaction, so a restore that is killed can be run again."""
    with _open_verified(path) as (archive, manifest):
        home.create(settings.HOME)
        with backend.upgrade_lock():
            _require_empty()
            _drop_tables()
            try:
                create_tables(up_to=_last_migrations(manifest))
                _load_files(archive, manifest)
                _load_tables(archive, manifest)
            except BaseException:
                # Otherwise the half-restored home would look usable.
                with suppress(Error, OSError):
                    for name in _files_in(manifest):
                        default_storage.delete(name)
                    _drop_tables()
                raise
            # Not the `migrate` command, which would back up what was just restored.
            executor = MigrationExecutor(connection)
            executor.migrate(executor.loader.graph.leaf_nodes())
    backend.refresh_statistics()
    audit(COMMAND_LINE, None, "backup.restore", taken_at=manifest["created_at"])
    return counts_of(manifest)


@contextmanager
def _open_verified(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from error
    except (*_ZIP_ERRORS, ValueError):
        raise Refused(f"{path} is not a Benchwright backup, or is cut short.") from None
    with archive:
        try:
            manifest = _manifest_of(archive, path)
            for name, sha256 in manifest["sha256"].items():
                with archive.open(name) as member:
                    if hashlib.file_digest(member, "sha256").hexdigest() != sha256:  # type: ignore[call-overload]
                        raise ValueError(f"{name} has changed")
        except (*_ZIP_ERRORS, *_CONTENT_ERRORS, OSError) as error:
            raise Refused(f"{path} is damaged: {error}.") from error
        yield archive, manifest


def _manifest_of(archive: zipfile.ZipFile, path: Path) -> Manifest:
    manifest: Manifest = {}
    if layout.MANIFEST in archive.namelist():
        with archive.open(layout.MANIFEST) as member:
            manifest = json.loads(member.read(_MOST_MANIFEST_BYTES))
    if manifest.get("format") != layout.FORMAT:
        raise Refused(f"{path} is not a Benchwright backup.")
    newer = Refused(f"{path} was made by a newer Benchwright. Upgrade to restore it.")
    if manifest["format_version"] > layout.FORMAT_VERSION:
        raise newer
    manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
    if has_unknown_migrations(manifest["migrations"], MigrationLoader(None)):
        raise newer
    for table in _tables_in(manifest):
        if table not in manifest["tables"] or layout.member_of(table) not in manifest["sha256"]:
            raise ValueError(f"it lacks {table}")
    for name in manifest["sha256"]:
        if ".." in PurePosixPath(name).parts or "//" in name or "\\" in name:
            raise ValueError("a file's name leads out of the home")
    counts_of(manifest)
    return manifest


def _require_empty() -> None:
    present = set(connection.introspection.table_names())
    pending_migrations()
    with connection.cursor() as cursor:
        for table in present & layout.tables_at(MigrationLoader(None).graph.leaf_nodes()).keys():
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                is_sqlite = connection.vendor == "sqlite"
                where = settings.HOME if is_sqlite else "The database in DATABASE_URL"
                raise Refused(
                    f"{where} holds data already, and is untouched. Restore into a new one."
                )


def _drop_tables() -> None:
    """Drop the empty tables, whose schema may be newer than the backup's rows."""
    own = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    tables = set(connection.introspection.table_names()) & {*own, "django_migrations"}
    with connection.schema_editor() as editor:
        for table in tables:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _last_migrations(manifest: Manifest) -> list[tuple[str, str]]:
    """Each app's last migration. Given an earlier one too, Django would migrate backwards."""
    return list(dict(sorted(manifest["migrations"])).items())


def _files_in(manifest: Manifest) -> list[str]:
    members = (name for name in manifest["sha256"] if name.startswith(layout.FILES))
    return [name.removeprefix(layout.FILES) for name in members]


def _load_files(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    for name in _files_in(manifest):
        default_storage.delete(name)
        with archive.open(layout.FILES + name) as member:
            default_storage.save(name, File(member))


def _load_tables(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    tables = _tables_in(manifest)
    # Queries go last: a trigger counts each one under the category of its revision.
    in_order = sorted(tables, key=lambda table: table == "curation_query")
    # Foreign keys are checked once, at the end. Otherwise SQLite scans whole tables for each key
    # whose row has not been loaded yet.
    with connection.constraint_checks_disabled(), transaction.atomic():
        for table in in_order:
            model = tables[table]
            facts = manifest["tables"][table]
            with _refusing(f"A row of {table}"):
                columns = [str(model._meta.get_field(name).column) for name in facts["columns"]]  # type: ignore[union-attr]
                backend.insert_rows(table, columns, [], _rows(archive, model, facts["columns"]))
                if model._base_manager.count() != facts["rows"]:
                    raise ValueError("it is missing")
                if facts["last_id"]:
                    backend.set_last_id(table, facts["last_id"])
        with _refusing("A row"):
            connection.check_constraints()


def _tables_in(manifest: Manifest) -> dict[str, type[Model]]:
    return layout.tables_at(manifest["migrations"], manifest["left_out"])


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (DataError, IntegrityError, *_CONTENT_ERRORS) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise Refused(f"Nothing was restored. {what} cannot be stored: {cause}.") from error


def _rows(archive: zipfile.ZipFile, model: type[Model], names: list[str]) -> Iterator[list[Any]]:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    converters = {}
    for column, name in enumerate(names):
        if convert := layout.from_json(fields[name]):
            converters[column] = convert
    with archive.open(layout.member_of(model._meta.db_table)) as member:
        for row in map(json.loads, member):
            for column, convert in converters.items():
                if row[column] is not None:
                    row[column] = convert(row[column])
            yield row
