"""Telling whether an error comes from a full disk, and which disk that is."""

import os
import shutil
import tempfile
from enum import Enum, auto
from pathlib import Path

from django.conf import settings
from django.db import connection

from benchwright.errors import Refused, lacks_space
from benchwright.notices import Notice, sentences

# Less free space than this counts as full. A failed write is undone, which frees a little.
_NEARLY_NO_BYTES = 2**20
_POSTGRESQL_DISK_FULL = "53100"
# SQLite reports some writes to a full disk under these, as "disk I/O error" or "unable to open".
_SQLITE_VAGUE_ERRORS = ("SQLITE_IOERR", "SQLITE_CANTOPEN")


class Disk(Enum):
    HOME = auto()
    TEMPORARY = auto()
    DATABASE_SERVER = auto()

    @property
    def folder(self) -> Path | None:
        if self == Disk.HOME:
            return Path(settings.HOME)
        if self == Disk.TEMPORARY:
            return Path(tempfile.gettempdir())
        return None

    def is_full(self) -> bool:
        """Always False for the database server, whose disk this machine cannot see."""
        folder = self.folder
        if folder is None:
            return False
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        if shutil.disk_usage(existing).free < _NEARLY_NO_BYTES:
            return True
        if not hasattr(os, "statvfs"):
            return False
        # Many small files can use a disk up as well.
        counts = os.statvfs(existing)
        return counts.f_files > 0 and counts.f_favail == 0

    def message(self, *, with_path: bool = True) -> str:
        places = {
            Disk.HOME: Notice("Benchwright's home folder"),
            Disk.TEMPORARY: Notice("the folder for temporary files"),
            Disk.DATABASE_SERVER: Notice("the PostgreSQL server"),
        }
        place = places[self]
        if with_path and self.folder:
            place = Notice("%(place)s (%(folder)s)", place=place, folder=self.folder)
        return Notice(
            "The disk is full: %(place)s has no space left. Free some, and try again.", place=place
        )


def full_disk(error: BaseException) -> Disk | None:
    """The disk whose lack of space caused an error of the database or of a file, if any did."""
    # Django wraps the driver's error.
    cause = error.__cause__ or error
    if getattr(cause, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
        return Disk.DATABASE_SERVER
    sqlite_error = getattr(cause, "sqlite_errorname", "")
    if sqlite_error == "SQLITE_FULL":
        return Disk.HOME
    if sqlite_error.startswith(_SQLITE_VAGUE_ERRORS) and Disk.HOME.is_full():
        return Disk.HOME
    if not lacks_space(error):
        return None
    filename = getattr(error, "filename", None)
    if isinstance(filename, str | Path) and Path(filename).is_relative_to(settings.HOME):
        return Disk.HOME
    # A failed write does not name its file. Temporary ones are gone by now, and their space is free
    # again, so it is their disk unless the home's is seen to be full.
    if Disk.HOME.is_full() and not Disk.TEMPORARY.is_full():
        return Disk.HOME
    return Disk.TEMPORARY


def with_full_disk(refusal: Refused) -> str:
    """The refusal's message, with a note if its real cause is a full temporary folder."""
    if lacks_space(refusal) and Disk.TEMPORARY.is_full():
        return sentences(str(refusal), Disk.TEMPORARY.message())
    return str(refusal)


def is_database_full() -> bool:
    return connection.vendor == "sqlite" and Disk.HOME.is_full()
