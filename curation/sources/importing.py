"""Importing stored files a chunk at a time, with every row accounted for."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import IO, Any, Generic, TypeVar

from benchwright.database.bulk import insert
from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.models import Project
from benchwright.models.notices import notices_as_text
from benchwright.notices import Notice, clauses
from benchwright.text import storable
from curation.models import Rejection, Source, SourceKind
from curation.models.sources import COUNTS
from curation.privacy.rules import cleaner_of
from curation.readers import BadRow, Parsed, Reading
from curation.sources.uploads import Upload, from_storage, store

T = TypeVar("T")

CHUNK_ROWS = 8000
# What a spreadsheet's cell holds.
EXCERPT_CHARACTERS = 32_000

_CHUNK_CHARACTERS = 8_000_000
_NAMED_REJECTIONS = 3
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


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
        raise Refused(Notice("No file was given."))
    for upload in uploads:
        require_usable(read(upload.file, upload.name))
    return [store(project, upload) for upload in uploads]


def require_usable(reading: Reading[T]) -> None:
    reading.check()
    first = None
    count = 0
    for row in reading:
        if isinstance(row, Parsed):
            return
        first = first or row
        count += 1
    assert first is not None
    raise Refused(
        Notice(
            "No row of %(name)s can be used; line %(line)s: %(reason)s.",
            name=reading.name,
            line=first.line,
            reason=first.reason,
        ),
        result={"read": count, "added": 0, "known": 0, "rejected": count},
    )


def batches(rows: Iterable[Parsed[T] | BadRow]) -> Iterator[list[Parsed[T] | BadRow]]:
    """Chunks that are bounded in rows and in text, so that long rows do not fill the memory."""
    chunk: list[Parsed[T] | BadRow] = []
    size = 0
    for row in rows:
        chunk.append(row)
        size += row.size
        if len(chunk) == CHUNK_ROWS or size > _CHUNK_CHARACTERS:
            yield chunk
            chunk = []
            size = 0
    if chunk:
        yield chunk


def excerpt_of(row: BadRow, clean: Callable[[str], str]) -> str:
    # In broken JSON, an escape's digits would hide the phone number that follows it.
    text = _ESCAPE.sub(
        lambda match: chr(int(match[1], 16)), row.text.strip()[: 2 * EXCERPT_CHARACTERS]
    )
    return clean(storable(text))[:EXCERPT_CHARACTERS]


def import_files(lease: Lease, importer: Importer[T], limit: int | None = None) -> dict[str, Any]:
    for position, entry in enumerate(lease.options["files"]):
        if limit == 0:
            break
        with from_storage([entry]) as (upload,):
            source = _import_file(lease, importer, upload, position, limit)
        if limit is not None:
            limit -= source.read
        if source.rejected:
            lease.warn(_describe_rejections(source))
    sources = lease.job.sources.order_by("position")
    result = {**lease.job.sources.totals(), "sources": [source.pk for source in sources]}
    if result["rejected"] == result["read"]:
        first = Rejection.objects.filter(source__job=lease.job)[0]
        raise Refused(
            Notice(
                "Every row was rejected; line %(line)s: %(reason)s.",
                line=first.line,
                reason=first.reason,
            ),
            result=result,
        )
    return result


def _import_file(
    lease: Lease, importer: Importer[T], upload: Upload, position: int, limit: int | None
) -> Source:
    lease.begin("reading", subject=upload.name)
    reading = importer.read(upload.file, upload.name)
    clean = cleaner_of(lease.project)
    with lease.commit(lock=lock_curating):
        for warning in reading.warnings:
            lease.warn(warning)
        source, _created = lease.job.sources.get_or_create(
            position=position,
            defaults={
                "project": lease.project,
                "kind": importer.kind,
                "name": upload.name,
                "format": reading.format,
                "encoding": reading.encoding,
                "columns": reading.columns,
            },
        )
    if source.removed or source.undone_at:
        raise Refused(
            Notice("The import of %(name)s was undone; upload the file again.", name=source.name)
        )
    lease.begin("reading", subject=source.name, done=source.read)
    # A resumed job parses the rows that it has done again, to count their occurrences.
    for chunk in batches(islice(reading, source.read, limit)):
        good = [row for row in chunk if isinstance(row, Parsed)]
        bad = [
            replace(row, text=excerpt_of(row, clean)) for row in chunk if isinstance(row, BadRow)
        ]
        share_read = min(1, max(0.0001, reading.share_read()))
        expected = round((source.read + len(chunk)) / share_read)
        lease.job.total = min(expected, limit or expected)
        with lease.commit(advance=len(chunk), lock=lock_curating):
            _save_chunk(source, importer.save(source, good), len(good), bad)
    return source


def _save_chunk(source: Source, saved: Saved, parsed: int, bad: list[BadRow]) -> None:
    rejected = sorted((row.line, row.reason, row.text) for row in [*bad, *saved.rejected])
    # Most rejected rows share a few reasons.
    encode = cache(notices_as_text)
    rows = [(line, reason, encode(reason), text) for line, reason, text in rejected]
    insert(Rejection, ["line", "reason", "notices", "excerpt"], rows, source_id=source.pk)
    source.read += parsed + len(bad)
    source.added += saved.added
    source.rejected += len(rejected)
    source.known += parsed - saved.added - len(saved.rejected)
    source.save(update_fields=COUNTS)


def _describe_rejections(source: Source) -> str:
    named = [
        Notice("line %(line)s: %(reason)s", line=row.line, reason=row.reason)
        for row in source.rejections.all()[:_NAMED_REJECTIONS]
    ]
    if source.rejected > len(named):
        named.append(Notice("the file's page and `source rejections` list the rest"))
    return Notice(
        "%(name)s: %(rejected)s of %(read)s rows rejected (%(reasons)s).",
        name=source.name,
        rejected=source.rejected,
        read=source.read,
        reasons=clauses(named),
    )
