"""Taking stored files in, a chunk at a time, with every row accounted for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, Generic, TypeVar

from django.core.files.storage import default_storage

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.models import Project
from curation.models import Rejection, Source, SourceKind
from curation.models.sources import COUNTS
from curation.readers import BadRow, Parsed, Reading
from curation.sources.uploads import Upload, store

T = TypeVar("T")

_NAMED_REJECTIONS = 3


@dataclass(frozen=True)
class Saved:
    added: int
    rejected: Sequence[BadRow] = ()


@dataclass(frozen=True)
class Importer(Generic[T]):
    kind: SourceKind
    read: Callable[[IO[bytes], str], Reading[T]]
    # Runs in the chunk's transaction. Rows that it neither adds nor rejects are known.
    save: Callable[[Source, list[Parsed[T]]], Saved]


def accept_files(
    project: Project, uploads: Sequence[Upload], read: Callable[[IO[bytes], str], Reading[T]]
) -> list[dict[str, str]]:
    """Check all the files, and only then store them. Returns a job's `files` option."""
    if not uploads:
        raise Refused("No file was given.")
    for upload in uploads:
        require_a_good_row(upload.name, read(upload.file, upload.name))
    return [{"name": upload.name[:255], "path": store(project, upload)} for upload in uploads]


def require_a_good_row(name: str, reading: Reading[T]) -> None:
    first, count = None, 0
    for row in reading:
        if isinstance(row, Parsed):
            return
        first, count = first or row, count + 1
    assert first is not None
    raise Refused(
        f"No row of {name} can be used; line {first.line}: {first.reason}.",
        result={"read": count, "added": 0, "known": 0, "rejected": count},
    )


def import_files(lease: Lease, importer: Importer[T], limit: int | None = None) -> dict[str, Any]:
    for position, entry in enumerate(lease.options["files"]):
        if limit == 0:
            break
        with default_storage.open(entry["path"]) as file:
            lease.begin("reading", subject=entry["name"])
            reading = importer.read(file, entry["name"])
            with lease.commit():
                for warning in reading.warnings:
                    lease.warn(warning)
                source, _created = lease.job.sources.get_or_create(
                    position=position,
                    defaults={
                        "project": lease.project,
                        "kind": importer.kind,
                        "name": entry["name"],
                        "file": entry["path"],
                        "format": reading.format,
                        "encoding": reading.encoding.name,
                        "columns": reading.columns,
                    },
                )
            # Progress is in lines, whose number is known, unless a limit on rows comes first.
            by_rows = limit is not None and limit < reading.lines
            total = limit if limit and by_rows else reading.lines
            lease.begin("reading", subject=source.name, total=total)
            # A resumed job parses the rows that it has done again, to count their occurrences.
            for chunk in chunked(islice(reading, source.read, limit)):
                reached = source.read + len(chunk) if by_rows else chunk[-1].line
                with lease.commit(advance=reached - lease.job.done):
                    _save_chunk(source, chunk, importer)
        limit = None if limit is None else limit - source.read
        if source.rejected:
            lease.warn(_describe_rejections(source))
    result = lease.job.sources.totals()
    if result["rejected"] == result["read"]:
        first = Rejection.objects.filter(source__job=lease.job)[0]
        raise Refused(f"Every row was rejected; line {first.line}: {first.reason}.", result=result)
    return result


def _save_chunk(source: Source, chunk: list[Parsed[T] | BadRow], importer: Importer[T]) -> None:
    saved = importer.save(source, [row for row in chunk if isinstance(row, Parsed)])
    bad = [*(row for row in chunk if isinstance(row, BadRow)), *saved.rejected]
    Rejection.objects.bulk_create(
        Rejection(source=source, line=row.line, reason=row.reason, excerpt=row.excerpt)
        for row in sorted(bad, key=lambda row: row.line)
    )
    source.read += len(chunk)
    source.added += saved.added
    source.rejected += len(bad)
    source.known += len(chunk) - saved.added - len(bad)
    source.save(update_fields=COUNTS)


def _describe_rejections(source: Source) -> str:
    named = [f"line {r.line}: {r.reason}" for r in source.rejections.all()[:_NAMED_REJECTIONS]]
    if source.rejected > len(named):
        named.append("the file's page lists the rest")
    return f"{source.name}: {source.rejected} of {source.read} rows rejected ({'; '.join(named)})."
