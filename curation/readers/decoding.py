"""From bytes to lines of text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, cast

import charset_normalizer

from curation.readers.rows import Unreadable

MAX_UNPACKED_BYTES = 8 * 1024**3
MAX_LINE_CHARACTERS = 100_000_000
_BLOCK = 1024**2
_BOMS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
}
_LEGACY = ["gb18030", "big5", "cp1252", "utf_16_le", "utf_16_be"]


@dataclass(frozen=True)
class Encoding:
    name: str
    guessed: bool = False


def detect_encoding(file: IO[bytes], chosen: str = "") -> Encoding:
    """Judge the whole file, so that a damaged one is refused before any of it is used."""
    with _unpacked(file) as stream:
        head = stream.read(_BLOCK)
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise Unreadable(f"is {kind}; save it as CSV or JSONL")
    named = chosen or next((name for bom, name in _BOMS.items() if head.startswith(bom)), "")
    if named:
        try:
            "".encode(named)
        except LookupError:
            raise Unreadable(f"cannot be read as “{named}”, which is no known encoding") from None
        if _first_bad_block(file, named) is not None:
            raise Unreadable(f"is not valid {named}; name its encoding with --encoding")
        return Encoding(named)
    # UTF-16 with no BOM is valid UTF-8 too, with a NUL beside each ASCII character.
    sample = head if head.count(0) > len(head) / 5 else _first_bad_block(file, "utf-8")
    if sample is None:
        return Encoding("utf-8")
    best = charset_normalizer.from_bytes(sample, cp_isolation=_LEGACY).best()
    if best is None or _first_bad_block(file, best.encoding) is not None:
        raise Unreadable("is not text in a known encoding; name its encoding with --encoding")
    return Encoding(best.encoding, guessed=True)


def read_lines(file: IO[bytes], encoding: str) -> Generator[str, None, None]:
    """Lines with their endings. Only CR and LF end one: U+2028 and the like are text."""
    with _unpacked(file) as stream:
        text = io.TextIOWrapper(stream, encoding, newline="")
        try:
            while line := text.readline(MAX_LINE_CHARACTERS + 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise Unreadable(f"has a line of over {MAX_LINE_CHARACTERS:,} characters")
                # Files that were joined with `cat` have a BOM at each seam.
                yield line.removeprefix("\ufeff")
        finally:
            if not text.closed:
                text.detach()


def _first_bad_block(file: IO[bytes], encoding: str) -> bytes | None:
    """Whole lines around the first bytes that the encoding cannot decode, if there are any."""
    decoder = codecs.getincrementaldecoder(encoding)()
    size, block = 0, b""
    with _unpacked(file) as stream:
        try:
            while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
                size += len(block)
                if size > MAX_UNPACKED_BYTES:
                    raise Unreadable(f"holds more than {MAX_UNPACKED_BYTES // 1024**3} GB")
                decoder.decode(block)
            decoder.decode(b"", final=True)
        except UnicodeError:
            return block
    return None


@contextmanager
def _unpacked(file: IO[bytes]) -> Iterator[IO[bytes]]:
    file.seek(0)
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    try:
        yield cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")) if packed else file
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Unreadable("is a damaged or incomplete gzip file") from error
