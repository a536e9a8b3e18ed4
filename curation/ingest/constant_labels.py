"""A label that is the same in every row of a log names the log, and is no category."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from benchwright.models import Project
from benchwright.notices import Notice
from curation.ingest.parsing import LogOptions, QueryRow, read_queries
from curation.queries.categories import category_names
from curation.queries.label_mapping import mappings_in_force
from curation.readers import Parsed
from curation.sources.uploads import Upload


def logs_with_one_label(
    project: Project, uploads: Sequence[Upload], how: Mapping[str, Any], most: int | None = None
) -> list[str]:
    """The names of the files whose label is to be kept as metadata.

    A file is read until a second label turns up, which in a sorted log may be in its last row. One
    of more than `most` rows is left undecided, and is not named.
    """
    options = LogOptions(**how)
    if "category" in options.columns:
        return []
    labels = [(upload.name, _only_label(upload, options, most)) for upload in uploads]
    constants = {label for _name, label in labels if label}
    # Several are a file for each category. One that the project knows is a category already.
    if len(constants) != 1 or constants & {*category_names(project), *mappings_in_force(project)}:
        return []
    varied = {name for name, label in labels if not label}
    return [name for name, _label in labels if name not in varied]


def keep_label_as_metadata(row: QueryRow, columns: Mapping[str, str]) -> None:
    """The fingerprint stays, so the row is known however an earlier import read its label."""
    for field in ("category", "subcategory"):
        label = getattr(row.content, field)
        if label:
            row.metadata = {**row.metadata, columns.get(field, field): label}
    row.content = replace(row.content, category="", subcategory="")


def constant_label_warning(name: str, column: str) -> str:
    return Notice(
        "Every row of %(name)s has the same label in “%(column)s”, so it is kept as metadata and "
        "not as a category. To make it one, choose that column as the category when importing. "
        "If the file is imported already, undo that first.",
        name=name,
        column=column,
    )


def _only_label(upload: Upload, options: LogOptions, most: int | None) -> str:
    """Empty if the rows differ, also in their subcategory, or if there is only one row."""
    reading = read_queries(upload.file, upload.name, options, lambda row: row.content)
    if "category" not in reading.columns:
        return ""
    labels = set()
    # The turns of one chat share a line.
    first_line = None
    several = False
    for count, row in enumerate(reading):
        if count == most:
            return ""
        if not isinstance(row, Parsed):
            continue
        labels.add((row.value.category, row.value.subcategory))
        if len(labels) > 1 or not row.value.category:
            return ""
        first_line = first_line or row.line
        several = several or row.line != first_line
    return labels.pop()[0] if several else ""
