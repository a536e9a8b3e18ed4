import shutil
import zipfile
from collections.abc import Iterable
from typing import IO


def pack(target: IO[bytes], files: Iterable[tuple[str, int, IO[bytes]]]) -> None:
    """Zip each name, size and open file, to the same bytes each time. It closes the files."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, size, file in files:
            # ZipInfo's default date is fixed, where `write` would take the file's own.
            entry = zipfile.ZipInfo(name)
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.external_attr = 0o644 << 16
            entry.file_size = size
            with file, archive.open(entry, "w") as packed:
                shutil.copyfileobj(file, packed)
