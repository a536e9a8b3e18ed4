"""Taking a consistent copy of all the data, while people work."""

import hashlib
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from benchwright import __version__
from benchwright.backups import layout
from benchwright.database import backend
from benchwright.errors import Refused

_ROWS_AT_ONCE = 1000


def save_backup(path: Path) -> dict[str, Any]:
    """The file is there whole, or not at all, and only its owner can read it."""
    try:
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".backup-", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                counts = write_backup(file)
                file.flush()
                os.fsync(descriptor)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}.") from error
    return counts


def write_backup(file: IO[bytes]) -> dict[str, Any]:
    with ExitStack() as stack:
        archive = stack.enter_context(
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        )
        # Files are opened both before and after the database's snapshot begins. A file is stored
        # before its job's row and deleted after the job is done, so the two passes find every file
        # that a job in the snapshot needs.
        files = _open_files(stack, {})
        stack.enter_context(backend.snapshot())
        files = _open_files(stack, files)
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        tables = {}
        checksums = {}
        for table, model in layout.tables_at(migrations).items():
            columns = [field.attname for field in model._meta.concrete_fields]
            count = model._base_manager.count()
            tables[table] = {"columns": columns, "rows": count, "last_id": backend.last_id(table)}
            name = layout.member_of(table)
            checksums[name] = _add(archive, name, _lines(model, columns))
        for name, stored in files.items():
            blocks = iter(partial(stored.read, 1024**2), b"")
            checksums[layout.FILES + name] = _add(archive, layout.FILES + name, blocks)
        manifest = {
            "format": layout.FORMAT,
            "format_version": layout.FORMAT_VERSION,
            "benchwright": __version__,
            "created_at": timezone.now().isoformat(),
            "migrations": migrations,
            "tables": tables,
            "left_out": sorted(layout.LEFT_OUT),
            "sha256": checksums,
        }
        archive.writestr(layout.MANIFEST, json.dumps(manifest, indent=1))
    return counts_of(manifest)


def counts_of(manifest: dict[str, Any]) -> dict[str, Any]:
    tables = manifest["tables"]
    return {
        "format_version": manifest["format_version"],
        "created_at": manifest["created_at"],
        "projects": tables["benchwright_project"]["rows"],
        "rows": sum(table["rows"] for table in tables.values()),
        "files": sum(name.startswith(layout.FILES) for name in manifest["sha256"]),
    }


def summary_of(counts: dict[str, Any]) -> str:
    return "Projects {projects}, rows {rows:,}, files {files}.".format_map(counts)


def _open_files(stack: ExitStack, opened: "dict[str, File[Any]]") -> "dict[str, File[Any]]":
    for name in _names_in(""):
        if name not in opened:
            with suppress(FileNotFoundError):
                opened[name] = stack.enter_context(default_storage.open(name))
    return opened


def _names_in(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, names = default_storage.listdir(folder)
        yield from (folder + name for name in names)
        for each in folders:
            yield from _names_in(f"{folder}{each}/")


def _lines(model: type[Model], columns: list[str]) -> Iterator[bytes]:
    rows = model._base_manager.order_by("pk").values_list("pk", *columns)
    last_id = -1
    encode = json.JSONEncoder(ensure_ascii=False, default=layout.to_json).encode
    while chunk := list(rows.filter(pk__gt=last_id)[:_ROWS_AT_ONCE]):
        last_id, *_values = chunk[-1]
        lines = "".join(f"{encode(values)}\n" for _id, *values in chunk)
        # This handler writes half a surrogate pair as JSON would.
        yield lines.encode(errors="backslashreplace")


def _add(archive: zipfile.ZipFile, name: str, blocks: Iterable[bytes]) -> str:
    """Write one file into the archive, and return its SHA-256."""
    sha256 = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for block in blocks:
            sha256.update(block)
            member.write(block)
    return sha256.hexdigest()
