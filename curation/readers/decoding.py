"""From bytes to lines of text. A flawed line is marked, so that it costs only its own row."""

import codecs
import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import IO

from benchwright.notices import Notice
from curation.readers.rows import MAX_ROW_CHARACTERS, Unreadable
from curation.readers.unpacking import unpacked

# Markers for flawed lines. They are lone surrogates, which no decoder gives for good input.
_UNDECODABLE = "\udcff"
_OVERLONG = "\udcfe"

codecs.register_error("benchwright.mark", lambda error: (_UNDECODABLE, getattr(error, "end", 0)))


def flaw_in(text: str) -> str:
    if _OVERLONG in text:
        return Notice("longer than %(most)s characters", most=f"{MAX_ROW_CHARACTERS:,}")
    if _UNDECODABLE in text:
        return Notice("it has bytes that do not fit the file's encoding")
    return ""


@contextmanager
def open_text(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    with unpacked(file) as stream:
        text = io.TextIOWrapper(stream, encoding, errors="benchwright.mark", newline="")
        try:
            yield text
        except UnicodeError as error:
            raise Unreadable(
                Notice(
                    "is not valid %(encoding)s; name its encoding with --encoding",
                    encoding=encoding,
                )
            ) from error
        finally:
            # Or else the wrapper would close the caller's file.
            if not text.closed:
                text.detach()


def read_lines(file: IO[bytes], encoding: str) -> Generator[str, None, None]:
    """Lines with their endings. Only CR and LF end one: U+2028 and the like are text."""
    with open_text(file, encoding) as text:
        while line := text.readline(MAX_ROW_CHARACTERS + 1):
            if len(line) > MAX_ROW_CHARACTERS:
                while line and not line.endswith(("\n", "\r")):
                    line = text.readline(1024**2)
                line = f"{_OVERLONG}\n"
            # Files that were joined with `cat` have a BOM at each seam.
            yield line.removeprefix("\ufeff")
