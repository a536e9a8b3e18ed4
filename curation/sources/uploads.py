"""Users' files, on their way from an upload or a path to storage."""

import hashlib
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import IO, Any, cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from benchwright.errors import NotFound, Refused
from benchwright.models import Job, Project
from benchwright.notices import Notice, quoted
from benchwright.text import storable
from curation.readers.unpacking import MAX_BYTES, size_of

# How long a file waits for a preview to be confirmed, or a stopped import to be resumed.
KEPT_FOR = timedelta(days=7)

# A stored file's `name` and `path`, as a job's options hold them.
Stored = dict[str, str]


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
                file: IO[bytes]
                if path == "-":
                    file = sys.stdin.buffer
                else:
                    file = stack.enter_context(Path(path).open("rb"))
                if not file.seekable():
                    # A pipe can be read once, and detection needs several passes.
                    pipe = file
                    file = stack.enter_context(tempfile.TemporaryFile())
                    shutil.copyfileobj(pipe, file)
            except OSError as error:
                raise Refused(
                    Notice(
                        "Cannot read %(path)s: %(cause)s.",
                        path=path,
                        cause=quoted(str(error.strerror)),
                    )
                ) from error
            uploads.append(Upload("stdin" if path == "-" else storable(Path(path).name), file))
        yield uploads


@contextmanager
def from_storage(files: Sequence[Stored]) -> Iterator[list[Upload]]:
    with ExitStack() as stack:
        uploads = []
        for entry in files:
            try:
                file = stack.enter_context(default_storage.open(entry["path"]))
            except FileNotFoundError:
                raise NotFound(
                    Notice("%(name)s is no longer held; upload it again.", name=entry["name"])
                ) from None
            uploads.append(Upload(entry["name"], cast(IO[bytes], file.file)))
        yield uploads


def is_held(files: Sequence[Stored]) -> bool:
    return all(default_storage.exists(entry["path"]) for entry in files)


def store(project: Project, upload: Upload) -> Stored:
    """Keep the file where any worker can read it. The same bytes get the same path."""
    size = size_of(upload.file)
    if size > MAX_BYTES:
        raise Refused(
            Notice(
                "%(name)s holds more than %(most)s GB; split it.",
                name=upload.name,
                most=MAX_BYTES // 1024**3,
            )
        )
    upload.file.seek(0)
    sha256 = hashlib.sha256()
    while block := upload.file.read(1024**2):
        sha256.update(block)
    path = f"{_folder(project)}/{sha256.hexdigest()}"
    try:
        _discard_expired(project, keep=path)
        # A shorter file there is from a copy that was killed or is still going on. The storage
        # then picks another name.
        if not (default_storage.exists(path) and default_storage.size(path) == size):
            path = default_storage.save(path, File(upload.file))
    except OSError as error:
        raise Refused(
            Notice(
                "Cannot store %(name)s: %(cause)s.",
                name=upload.name,
                cause=quoted(str(error.strerror)),
            )
        ) from error
    return {"name": upload.name[:255], "path": path}


def release_uploads(job: Job) -> None:
    """A file holds the rows unredacted, so it goes as soon as they are in."""
    discard(job.project, _files_of(job))


def discard(project: Project, files: Sequence[Stored]) -> None:
    """Delete the files, unless an active job still needs them."""
    needed = {entry["path"] for job in project.jobs.active() for entry in _files_of(job)}
    for entry in files:
        if entry["path"] not in needed:
            default_storage.delete(entry["path"])


def delete_uploads(project: Project) -> None:
    discard(project, [{"path": path} for path in _stored_paths(project)])


def _discard_expired(project: Project, keep: str) -> None:
    cutoff = timezone.now() - KEPT_FOR
    others = [path for path in _stored_paths(project) if path != keep]
    expired = [path for path in others if default_storage.get_modified_time(path) < cutoff]
    discard(project, [{"path": path} for path in expired])


def _files_of(job: Job) -> list[Stored]:
    return list(job.options.get("ingest", job.options).get("files", []))


def _stored_paths(project: Project) -> list[str]:
    folder = _folder(project)
    if not default_storage.exists(folder):
        return []
    _folders, names = default_storage.listdir(folder)
    return [f"{folder}/{name}" for name in names]


def _folder(project: Project) -> str:
    return f"uploads/{project.pk}"
