from collections.abc import Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from benchwright.access import Actor, require
from benchwright.chunks import chunked
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.ingest.job import known_fingerprints
from curation.ingest.parsing import read_queries
from curation.readers import Parsed
from curation.sources.importing import accept_files, require_a_good_row
from curation.sources.uploads import Upload


def ingest(actor: Actor, project: Project, uploads: Sequence[Upload], **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "ingest", ingest_options(project, uploads, **how))


def ingest_options(
    project: Project,
    uploads: Sequence[Upload],
    *,
    column: str = "",
    encoding: str = "",
    limit: int | None = None,
) -> dict[str, Any]:
    files = accept_files(project, uploads, partial(read_queries, column=column, encoding=encoding))
    return {"files": files, "column": column, "encoding": encoding, "limit": limit}


def preview_ingest(
    actor: Actor,
    project: Project,
    uploads: Sequence[Upload],
    *,
    column: str = "",
    encoding: str = "",
    limit: int | None = None,
) -> dict[str, Any]:
    """What `ingest` would do. Writes nothing."""
    require(actor, project, Role.CURATOR)
    read = partial(read_queries, column=column, encoding=encoding)
    for upload in uploads:
        require_a_good_row(upload.name, read(upload.file, upload.name))
    readings = [read(upload.file, upload.name) for upload in uploads]
    new: set[str] = set()
    total = good = 0
    for chunk in chunked(islice(chain(*readings), limit)):
        prints = [row.value.fingerprint for row in chunk if isinstance(row, Parsed)]
        new.update(set(prints) - known_fingerprints(project, prints))
        total, good = total + len(chunk), good + len(prints)
    return {
        "read": total,
        "added": len(new),
        "known": good - len(new),
        "rejected": total - good,
        "files": [
            {"name": u.name, "format": r.format, "encoding": r.encoding.name, "columns": r.columns}
            for u, r in zip(uploads, readings, strict=True)
        ],
        "warnings": [warning for reading in readings for warning in reading.warnings],
    }
