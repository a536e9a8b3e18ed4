"""Reading a published benchmark. One bad row refuses it all, unless the user says to skip it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, Any, NamedTuple

from benchwright.errors import Refused
from benchwright.items.content import LABEL_FIELDS
from benchwright.notices import Notice, clauses, sentences
from curation.ingest.parsing import LogOptions, QueryRow, read_queries
from curation.ingest.shapes.choice import NUMBER_FITS_NO_OPTION, OPTION_COLUMNS, Numbering
from curation.readers import Parsed, Reading
from curation.readers.columns import MAX_LABEL_CHARACTERS, plain_name
from curation.readers.rows import BadRow, Invalid
from curation.record.ids import ncb_part
from curation.sources.uploads import Upload
from exports.adopt.cautions import cautions_about
from exports.adopt.keys import apply_key, separate_key_files
from exports.formats.bundle import listed
from exports.formats.item import DEV, PRIVATE, TEST

# In place of a column, for benchmarks that come as a file for each subject.
FILE_NAME = "@file"

# In a log, an answer is what the service replied. In a benchmark it is the reference.
_BENCHMARK_ALIASES = {
    "reference": [
        *("answer", "target", "gold", "solution", "答案", "others.reference", "best_answer"),
        *("answer_key", "standard_answer", "correct_answer", "gold_answer", "ground_truth"),
    ],
    "id": ["others.question_id"],
    "category": ["capability", "classification", "metadata.category"],
    "subcategory": ["others.subcategory", "metadata.subcategory"],
    "evidences": ["metadata.evidences"],
    "criteria": ["metadata.criteria"],
}
_SPLITS = {
    **dict.fromkeys([TEST, "public"], TEST),
    **dict.fromkeys([DEV, "validation", "valid", "val", "train"], DEV),
    **dict.fromkeys([PRIVATE, "hidden"], PRIVATE),
}
_SPLIT_SUFFIX = re.compile(r"[_-](?:test|val|dev)$", re.IGNORECASE)
_MAX_LISTED = 5


class Row(NamedTuple):
    # The index of its file among those that are adopted together.
    position: int
    line: int
    parsed: QueryRow
    # Empty where the file does not say.
    split: str


@dataclass
class BenchmarkFile:
    reading: Reading[QueryRow]
    rows: list[Row] = field(default_factory=list)
    rejected: list[BadRow] = field(default_factory=list)


def read_benchmark(file: IO[bytes], name: str, how: Mapping[str, Any]) -> Reading[QueryRow]:
    def read(options: LogOptions) -> Reading[QueryRow]:
        return read_queries(file, name, options, lambda row: row)

    options = LogOptions(**how, benchmark=True)
    columns = {**options.columns, **dict.fromkeys(_labels_from_file_name(how), "")}
    reading = read(replace(options, columns=columns))
    options = replace(options, columns={**_benchmark_columns(reading), **columns})
    has_options = {*map(plain_name, reading.names), *columns} & {*OPTION_COLUMNS, "a"}
    # A number means the same in every row, so it is read in the first way that fits them all.
    for numbering in Numbering if has_options else []:
        options = replace(options, numbering=numbering)
        reasons = (each.reason for each in read(options) if isinstance(each, BadRow))
        if not any(reason.endswith(NUMBER_FITS_NO_OPTION) for reason in reasons):
            break
    else:
        options = replace(options, numbering=Numbering.FROM_ZERO)
    reading = read(options)
    if options.numbering != Numbering.FROM_ZERO:
        reading.warnings.append(
            Notice(
                "%(name)s has keys that fit no place from 0, so each number was read as "
                "%(numbering)s.",
                name=name,
                numbering=options.numbering.label,
            )
        )
    return reading


def read_files(
    uploads: Sequence[Upload], how: Mapping[str, Any], skip_bad: bool, warn: Callable[[str], None]
) -> list[BenchmarkFile]:
    uploads, keys = separate_key_files(uploads)
    files = [BenchmarkFile(read_benchmark(upload.file, upload.name, how)) for upload in uploads]
    contents = [list(file.reading) for file in files]
    names = [file.reading.name for file in files]
    prefixes = _id_prefixes(names, contents, warn)
    locations: dict[str, str] = {}
    for position, file in enumerate(files):
        name = file.reading.name
        for warning in file.reading.warnings:
            warn(warning)
        for parsed in contents[position]:
            if isinstance(parsed, BadRow):
                file.rejected.append(parsed)
                continue
            row = parsed.value
            try:
                apply_key(row, keys)
                if prefixes[position] and row.source_id:
                    row.source_id = f"{prefixes[position]}-{row.source_id}"
                _validate(row, file.reading, locations)
                split = _split_of(row) or _split_of_file(name, names)
            except Invalid as reason:
                file.rejected.append(BadRow(parsed.line, str(reason), row.content.question))
                continue
            labels: dict[str, Any] = dict.fromkeys(_labels_from_file_name(how), _subject_of(name))
            row.content = replace(row.content, **labels)
            if row.source_id:
                locations[row.source_id] = Notice(
                    "%(name)s, line %(line)s", name=name, line=parsed.line
                )
            file.rows.append(Row(position, parsed.line, row, split))
    _account_for_bad_rows(files, skip_bad, warn)
    rows = [row.parsed for file in files for row in file.rows]
    for caution in cautions_about(rows):
        warn(caution)
    subjects = set(map(_subject_of, names)) - _SPLITS.keys()
    if len(subjects) > 1 and not any(row.content.category for row in rows):
        warn(
            Notice(
                "No item has a category. `--map category=%(file_name)s` gives each its file's "
                "name.",
                file_name=FILE_NAME,
            )
        )
    if unused_keys := [name for name in keys if name not in locations]:
        warn(Notice("Keys with no question: %(ids)s.", ids=listed(unused_keys)))
    return files


def _benchmark_columns(reading: Reading[QueryRow]) -> dict[str, str]:
    unmapped = [name for name in reading.names if name not in reading.columns.values()]
    found = {}
    for name, aliases in _BENCHMARK_ALIASES.items():
        exact = [alias for alias in aliases if alias in unmapped]
        loose = [
            column
            for alias in aliases
            for column in unmapped
            if plain_name(column) == plain_name(alias)
        ]
        if loose and name not in reading.columns:
            found[name] = (exact or loose)[0]
    return found


def _labels_from_file_name(how: Mapping[str, Any]) -> list[str]:
    columns = how.get("columns", {})
    return [name for name in LABEL_FIELDS if columns.get(name) == FILE_NAME]


def _id_prefixes(
    names: Sequence[str],
    contents: Sequence[Sequence[Parsed[QueryRow] | BadRow]],
    warn: Callable[[str], None],
) -> list[str]:
    """A prefix for each file's ids, if the files reuse each other's ids, as C-Eval's do."""
    parts = [ncb_part(name)[1] if len(names) > 1 else "" for name in names]
    if any(parts):
        return parts
    first_questions: dict[str, str] = {}
    for rows in contents:
        first = next((each.value for each in rows if isinstance(each, Parsed)), None)
        if first is None or not first.source_id:
            continue
        if (
            first_questions.setdefault(first.source_id, first.content.question)
            != first.content.question
        ):
            warn(Notice("The files use the same ids, so each id has its file's name before it."))
            return [_stem_of(name) for name in names]
    return parts


def _validate(row: QueryRow, reading: Reading[QueryRow], locations: Mapping[str, str]) -> None:
    """`locations` says where each id so far was read."""
    if not row.content.question.strip():
        raise Invalid(Notice("the question is empty"))
    if row.source_id in locations:
        raise Invalid(
            Notice(
                "the id “%(id)s” is also in %(place)s",
                id=row.source_id,
                place=locations[row.source_id],
            )
        )
    if not row.source_id and "id" in reading.columns:
        raise Invalid(Notice("the id is missing"))
    if len(row.source_id) > MAX_LABEL_CHARACTERS:
        raise Invalid(
            Notice("the id is longer than %(most)s characters", most=MAX_LABEL_CHARACTERS)
        )


def _account_for_bad_rows(
    files: Sequence[BenchmarkFile], skip_bad: bool, warn: Callable[[str], None]
) -> None:
    faults = [
        Notice(
            "%(name)s, line %(line)s: %(reason)s",
            name=file.reading.name,
            line=bad.line,
            reason=bad.reason,
        )
        for file in files
        for bad in file.rejected
    ]
    if not faults:
        return
    named = clauses(faults[:_MAX_LISTED])
    if len(faults) > _MAX_LISTED:
        more = Notice("and %(count)s more", count=f"{len(faults) - _MAX_LISTED:,}")
        named = clauses([named, more])
    good = sum(len(file.rows) for file in files)
    if skip_bad and good:
        warn(
            Notice(
                "Rows left out: %(count)s of %(total)s, so scores are not those of the whole "
                "benchmark. %(reasons)s. The file's page and `source rejections` list them.",
                count=f"{len(faults):,}",
                total=f"{len(faults) + good:,}",
                reasons=named,
            )
        )
        return
    message: str = Notice("Nothing was adopted. %(reasons)s.", reasons=named)
    if good:
        remedy = Notice(
            "--skip-bad leaves such rows out, and adopts the other %(count)s.", count=f"{good:,}"
        )
        message = sentences(message, remedy)
    result = {"items": 0, "rejected": len(faults)}
    raise Refused(message, result=result)


def _split_of(row: QueryRow) -> str:
    given = (str(value) for key, value in row.metadata.items() if key.lower() == "split")
    name = next(given, "").strip().lower()
    # Taking an unknown name for test might publish a hidden item.
    if name and name not in _SPLITS:
        raise Invalid(Notice("its split is not test, dev or private"))
    return _SPLITS.get(name, "")


def _split_of_file(name: str, all_names: Sequence[str]) -> str:
    """`anatomy_dev.csv` has the examples for another file of its subject, if there is one."""
    stem = name.partition(".")[0].lower()
    if stem in (DEV, PRIVATE):
        return stem
    if stem.endswith(("_dev", "-dev")):
        others = [other for other in all_names if other != name]
        if _subject_of(name) in map(_subject_of, others):
            return DEV
    return ""


def _stem_of(file_name: str) -> str:
    return re.sub(r"(?i)(?:\.[a-z]{2,7})?(?:\.gz)?$", "", file_name, count=1)[:100]


def _subject_of(file_name: str) -> str:
    return _SPLIT_SUFFIX.sub("", _stem_of(file_name))
