from collections import Counter
from collections.abc import Callable, Collection
from itertools import chain, islice
from typing import Any, TypedDict

from benchwright.models import Project
from benchwright.notices import with_full_stop
from benchwright.stages.base import BaseStage
from curation.ingest.constant_labels import logs_with_one_label
from curation.ingest.intake import AdmittedRow
from curation.ingest.job import KIND, log_reader, tally
from curation.ingest.known import KnownRows
from curation.ingest.options import IngestOptions
from curation.privacy.rules import cleaner_of
from curation.readers import BadRow, Parsed
from curation.sources.importing import accept_files, batches, excerpt_of, require_usable
from curation.sources.uploads import Upload

FIRST_ROWS = 8

_SHOWN_CHARACTERS = 400


class AcceptedRow(TypedDict):
    line: int
    source_id: str
    question: str
    earlier_messages: int
    criteria: int
    kind: str
    category: str
    reference: str
    language: str
    dropped: str | None


class RejectedRow(TypedDict):
    line: int
    rejected: str
    text: str


class FilePreview(TypedDict):
    name: str
    format: str
    encoding: str
    columns: dict[str, str]
    available_columns: list[str]
    warnings: list[str]
    rows: list[AcceptedRow | RejectedRow]


class IngestPreview(TypedDict):
    read: int
    added: int
    known: int
    rejected: int
    redacted: int
    flagged: int
    screened: int
    files: list[FilePreview]
    warnings: list[str]


class IngestStage(BaseStage[IngestOptions]):
    """Its pages are in views.py, as a file is uploaded first and its options are chosen after."""

    job = KIND
    help = "Read queries from logs."
    api_help = "A dry run answers at once with the counts, and writes nothing."
    options_class = IngestOptions
    api_path = "ingest/"
    field_order = [
        "uploads",
        "column",
        "encoding",
        "kind",
        "map",
        "limit",
        "turns",
        "all_turns",
        "no_header",
    ]
    dry_run_help = "show what was detected, and write nothing"

    def job_options(self, project: Project, options: IngestOptions) -> dict[str, Any]:
        how = options.for_reader()
        files = accept_files(project, options.uploads, log_reader(project, how))
        return {"files": files, "how": how, "limit": options.limit}

    def preview(self, project: Project, options: IngestOptions) -> IngestPreview:
        with_one_label = logs_with_one_label(project, options.uploads, options.for_reader())
        counts = _count_rows(project, options, with_one_label)
        files = [
            preview_file(project, upload, options, with_one_label) for upload in options.uploads
        ]
        return {
            "read": counts["read"],
            "added": counts["added"],
            "known": counts["known"],
            "rejected": counts["rejected"],
            "redacted": counts["redacted"],
            "flagged": counts["flagged"],
            "screened": counts["screened"],
            "files": files,
            "warnings": [warning for file in files for warning in file["warnings"]],
        }


def preview_file(
    project: Project, upload: Upload, options: IngestOptions, with_one_label: Collection[str]
) -> FilePreview:
    """What was detected in a file, and its first rows as they would be stored."""
    reading = log_reader(project, options.for_reader(), with_one_label)(upload.file, upload.name)
    clean = cleaner_of(project)
    rows = list(islice(reading, FIRST_ROWS))
    notes = {note: None for row in rows if isinstance(row, Parsed) for note in row.value.row.notes}
    return {
        "name": upload.name,
        "format": reading.format,
        "encoding": reading.encoding,
        "columns": reading.columns,
        "available_columns": reading.names,
        "warnings": [*reading.warnings, *map(with_full_stop, notes)],
        "rows": [_shown(row, clean) for row in rows],
    }


def _count_rows(
    project: Project, options: IngestOptions, with_one_label: Collection[str]
) -> Counter[str]:
    read = log_reader(project, options.for_reader(), with_one_label)
    for upload in options.uploads:
        require_usable(read(upload.file, upload.name))
    counts: Counter[str] = Counter()
    seen: set[int] = set()
    rows = chain.from_iterable(read(upload.file, upload.name) for upload in options.uploads)
    for chunk in batches(islice(rows, options.limit)):
        good = [each.value for each in chunk if isinstance(each, Parsed)]
        known = KnownRows(project, [each.row for each in good])
        new = []
        for each in good:
            key = hash(each.row.fingerprint)
            if each.row not in known and key not in seen:
                seen.add(key)
                new.append(each)
        counts.update(tally(new), read=len(chunk), added=len(new))
        counts.update(known=len(good) - len(new), rejected=len(chunk) - len(good))
    return counts


def _shown(
    each: Parsed[AdmittedRow] | BadRow, clean: Callable[[str], str]
) -> AcceptedRow | RejectedRow:
    if isinstance(each, BadRow):
        text = excerpt_of(each, clean)[:_SHOWN_CHARACTERS]
        return {"line": each.line, "rejected": each.reason, "text": text}
    row = each.value.row
    return {
        "line": each.line,
        "source_id": row.source_id,
        "question": row.content.question[:_SHOWN_CHARACTERS],
        "earlier_messages": len(row.content.history),
        "criteria": len(row.content.criteria),
        "kind": row.content.kind,
        "category": row.content.category,
        "reference": row.content.reference[:_SHOWN_CHARACTERS],
        "language": each.value.language,
        "dropped": each.value.dropped or None,
    }
