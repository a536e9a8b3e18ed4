"""A file's bytes, gunzipped if need be, and within the size limits."""

import gzip
import io
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from benchwright.notices import Notice
from curation.readers.rows import Unreadable

MAX_BYTES = 8 * 1024**3
# Real logs shrink about tenfold. Past this, a small file could keep the machine busy for minutes.
MAX_RATIO = 100
ALWAYS_UNPACKED_BYTES = 256 * 1024**2

_BLOCK = 1024**2


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)


def require_size(unpacked: int, packed: int, most: int = MAX_BYTES) -> None:
    if unpacked > most:
        raise Unreadable(Notice("holds more than %(most)s GB; split it", most=most // 1024**3))
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_RATIO * packed):
        raise Unreadable(
            Notice(
                "unpacks to over %(most)s times its size, which no real log does", most=MAX_RATIO
            )
        )


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """All of the content, in blocks that end with a line where they can."""
    packed = size_of(file)
    size = 0
    require_size(packed, packed)
    with unpacked(file) as stream:
        while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
            size += len(block)
            require_size(size, packed)
            yield block


@contextmanager
def unpacked(file: IO[bytes]) -> Iterator[IO[bytes]]:
    file.seek(0)
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    try:
        yield cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")) if packed else file
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Unreadable(Notice("is a damaged or incomplete gzip file")) from error


@contextmanager
def seekable(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """For formats that keep their index at the end, which gzip reaches only by starting over."""
    with unpacked(file) as stream:
        if stream is file:
            yield file
            return
    with tempfile.TemporaryFile() as copy:
        copy.writelines(blocks(file))
        copy.seek(0)
        yield copy
