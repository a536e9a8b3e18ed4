import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any

from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.jobs.actions import start_job
from benchwright.judging.kinds import find_kind
from benchwright.models import Job, Project, Role
from curation.ingest.intake import Admitted
from curation.ingest.job import known_fingerprints, log_reader, tally
from curation.ingest.parsing import FIELDS, SCHEMA
from curation.privacy.rules import cleaner_of
from curation.readers import BadRow, Parsed
from curation.sources.importing import accept_files, batches, excerpt_of, require_usable
from curation.sources.uploads import Upload

FIRST_ROWS = 8

_SHOWN_CHARACTERS = 400


def ingest(actor: Actor, project: Project, uploads: Sequence[Upload], **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "ingest", ingest_options(project, uploads, **how))


def ingest_options(
    project: Project, uploads: Sequence[Upload], *, limit: int | None = None, **how: Any
) -> dict[str, Any]:
    how = reading_options(**how)
    files = accept_files(project, uploads, log_reader(project, how))
    return {"files": files, "how": how, "limit": limit}


def peek(actor: Actor, project: Project, upload: Upload, **how: Any) -> dict[str, Any]:
    """What was detected in a file, and its first rows as they would be stored."""
    require(actor, project, Role.CURATOR)
    reading = log_reader(project, reading_options(**how))(upload.file, upload.name)
    clean = cleaner_of(project)
    return {
        "name": upload.name,
        "format": reading.format,
        "encoding": reading.encoding,
        "columns": reading.columns,
        "available_columns": reading.names,
        "warnings": reading.warnings,
        "rows": [_shown(row, clean) for row in islice(reading, FIRST_ROWS)],
    }


def preview_ingest(
    actor: Actor,
    project: Project,
    uploads: Sequence[Upload],
    *,
    limit: int | None = None,
    **how: Any,
) -> dict[str, Any]:
    """What `ingest` would do. Writes nothing."""
    require(actor, project, Role.CURATOR)
    read = log_reader(project, reading_options(**how))
    for upload in uploads:
        require_usable(read(upload.file, upload.name))
    counts = Counter(read=0, added=0, known=0, rejected=0, **tally([]))
    seen: set[int] = set()
    rows = chain.from_iterable(read(upload.file, upload.name) for upload in uploads)
    for chunk in batches(islice(rows, limit)):
        good = [each.value for each in chunk if isinstance(each, Parsed)]
        known = known_fingerprints(project, [each.row.fingerprint for each in good])
        new = []
        for each in good:
            if (
                each.row.fingerprint not in known
                and (key := hash(each.row.fingerprint)) not in seen
            ):
                seen.add(key)
                new.append(each)
        counts.update(tally(new), read=len(chunk), added=len(new))
        counts.update(known=len(good) - len(new), rejected=len(chunk) - len(good))
    files = [peek(actor, project, upload, **how) for upload in uploads]
    return {**counts, "files": files, "warnings": [w for file in files for w in file["warnings"]]}


def reading_options(
    column: str = "",
    map: Sequence[str] = (),
    encoding: str = "",
    plain: bool = False,
    no_header: bool = False,
    all_turns: bool = False,
    kind: str = "",
) -> dict[str, Any]:
    """From the options that every door takes to those of the reader."""
    columns: dict[str, str] = {}
    for entry in map:
        field, equals, name = entry.partition("=")
        if not equals or field not in FIELDS:
            message = _("A mapping is FIELD=COLUMN, where the field is one of %(fields)s.")
            raise Refused(message % {"fields": ", ".join(FIELDS)})
        if name and columns.get(field) and field in SCHEMA.combinable:
            name = f"{columns[field]},{name}"
        columns[field] = name
    if column:
        columns["question"] = column
    if no_header:
        columns = {field: _numbered_columns(names) for field, names in columns.items()}
    hints = {"encoding": encoding, "plain": plain, "no_header": no_header}
    return {
        "columns": columns,
        "all_turns": all_turns,
        "kind": kind and find_kind(kind).name,
        **hints,
    }


def _numbered_columns(names: str) -> str:
    """`2,4-5` stands for the columns 2, 4 and 5 of a table that has no header."""
    columns = []
    for name in names.split(","):
        span = re.fullmatch(r"(\d{1,2})-(\d{1,2})", name.strip())
        if span and int(span[1]) <= int(span[2]):
            columns += [f"column {number}" for number in range(int(span[1]), int(span[2]) + 1)]
        elif name.strip().isdecimal():
            columns.append(f"column {name.strip()}")
        else:
            columns.append(name)
    return ",".join(columns)


def _shown(each: Parsed[Admitted] | BadRow, clean: Callable[[str], str]) -> dict[str, Any]:
    if isinstance(each, BadRow):
        text = excerpt_of(each, clean)[:_SHOWN_CHARACTERS]
        return {"line": each.line, "rejected": each.reason, "text": text}
    row = each.value.row
    return {
        "line": each.line,
        "source_id": row.source_id,
        "question": row.content.question[:_SHOWN_CHARACTERS],
        "kind": row.content.kind,
        "category": row.content.category,
        "reference": row.content.reference[:_SHOWN_CHARACTERS],
        "language": each.value.language,
        "dropped": each.value.dropped or None,
    }
