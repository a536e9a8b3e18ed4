"""Where uploads are kept: in the home with SQLite, and in the database with PostgreSQL."""

import tempfile
from datetime import datetime, timedelta
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage
from django.db import IntegrityError
from django.utils import timezone

from benchwright.database.space import Disk
from benchwright.errors import DiskFull, lacks_space
from benchwright.models import StoredFile

_BLOCK = 2 * 1024**2
_ABANDONED = timedelta(days=1)


class HomeStorage(FileSystemStorage):
    def _save(self, name: str, content: "File[Any]") -> str:
        try:
            return str(super()._save(name, content))  # type: ignore[misc]
        except OSError as error:
            if not lacks_space(error):
                raise
            # The part that was written would keep the disk full, and holds unredacted text.
            self.delete(name)
            raise DiskFull(Disk.HOME.message()) from None


class DatabaseStorage(Storage):
    """Keeps files in the database, so that web processes and workers need no shared disk."""

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        stored = self._find(name)
        copy = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
        for id in stored.blocks.order_by("pk").values_list("pk", flat=True):
            copy.writelines(stored.blocks.filter(pk=id).values_list("data", flat=True))
        if copy.tell() != stored.size:
            copy.close()
            raise FileNotFoundError(name)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: "File[Any]") -> str:
        # No transaction: a large file would keep writers waiting. It has no name until it is whole.
        StoredFile.objects.filter(name=None, created_at__lt=timezone.now() - _ABANDONED).delete()
        stored = StoredFile.objects.create()
        size = 0
        for block in content.chunks(_BLOCK):
            stored.blocks.create(data=block)
            size += len(block)
        while True:
            try:
                StoredFile.objects.filter(pk=stored.pk).update(name=name, size=size)
                return name
            except IntegrityError:
                name = self.get_available_name(name)

    def delete(self, name: str) -> None:
        StoredFile.objects.filter(name=name).delete()

    def exists(self, name: str) -> bool:
        return StoredFile.objects.filter(name=name).exists() or any(self.listdir(name))

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        prefix = f"{path.strip('/')}/".lstrip("/")
        names = StoredFile.objects.filter(name__startswith=prefix).values_list("name", flat=True)
        parts = [str(name).removeprefix(prefix).partition("/") for name in names]
        folders = {first for first, slash, _rest in parts if slash}
        return sorted(folders), sorted(first for first, slash, _rest in parts if not slash)

    def size(self, name: str) -> int:
        return self._find(name).size

    def get_modified_time(self, name: str) -> datetime:
        return self._find(name).created_at

    def _find(self, name: str) -> StoredFile:
        if stored := StoredFile.objects.filter(name=name).first():
            return stored
        raise FileNotFoundError(name)
