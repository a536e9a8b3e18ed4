"""Users' files, on their way from a door to storage."""

import hashlib
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.text import storable


@dataclass(frozen=True)
class Upload:
    name: str
    file: IO[bytes]


def from_request(files: Sequence["UploadedFile[Any]"]) -> list[Upload]:
    return [Upload(storable(file.name or "upload"), file.file) for file in files if file.file]


@contextmanager
def from_paths(paths: Sequence[str]) -> Iterator[list[Upload]]:
    """Open files named on the command line, where `-` is standard input."""
    with ExitStack() as stack:
        uploads = []
        for path in paths:
            try:
                file: IO[bytes] = (
                    sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
                )
                if not file.seekable():
                    # A pipe can be read once, and detection needs several passes.
                    pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                    shutil.copyfileobj(pipe, file)
            except OSError as error:
                raise Refused(f"Cannot read {path}: {error.strerror}.") from error
            uploads.append(Upload("stdin" if path == "-" else storable(Path(path).name), file))
        yield uploads


def store(project: Project, upload: Upload) -> str:
    """Keep the file where any worker can read it. The same bytes get the same path."""
    upload.file.seek(0)
    sha256, size = hashlib.sha256(), 0
    while block := upload.file.read(1024**2):
        sha256.update(block)
        size += len(block)
    path = f"uploads/{project.pk}/{sha256.hexdigest()}"
    try:
        if default_storage.exists(path) and default_storage.size(path) == size:
            return path
        # A shorter file there is from a copy that was killed or is still going on. The storage
        # then picks another name.
        return default_storage.save(path, File(upload.file))
    except OSError as error:
        raise Refused(f"Cannot store {upload.name}: {error.strerror}.") from error
