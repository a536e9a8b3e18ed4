"""Reading a published benchmark. A release must be whole, so one bad row refuses it all."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO, Any, NamedTuple

from benchwright.errors import Refused
from benchwright.judging.kinds import KINDS, lopsided_keys
from curation.ingest.parsing import LogOptions, QueryRow, read_queries
from curation.readers import Parsed, Reading
from curation.readers.rows import BadRow, Invalid
from curation.record.ids import ncb_part
from curation.sources.uploads import Upload
from exports.adopt.keys import Keys, apply_key, sort_out
from exports.formats.bundle import listed
from exports.formats.item import DEV, PRIVATE, TEST

# In a log, an answer is what the service replied. In a benchmark it is the reference.
_ALSO = {
    "reference": ["answer", "target", "gold", "solution", "答案", "others.reference"],
    "id": ["others.question_id"],
    "category": ["capability", "classification", "metadata.category"],
    "subcategory": ["others.subcategory", "metadata.subcategory"],
    "evidences": ["metadata.evidences"],
}
_SPLITS = {
    **dict.fromkeys([TEST, "public"], TEST),
    **dict.fromkeys([DEV, "validation", "valid", "val", "train"], DEV),
    **dict.fromkeys([PRIVATE, "hidden"], PRIVATE),
}
_NAMED = 5


class Row(NamedTuple):
    # The file's place among the others.
    position: int
    line: int
    content: QueryRow
    # Empty where the file does not say.
    split: str


def read_benchmark(file: IO[bytes], name: str, how: Mapping[str, Any]) -> Reading[QueryRow]:
    options = LogOptions(**how)
    reading = read_queries(file, name, options, lambda row: row)
    found = {
        field: column
        for field, columns in _ALSO.items()
        for column in reversed(columns)
        if column in reading.names and field not in {*reading.columns, *options.columns}
    }
    if not found:
        return reading
    options = replace(options, columns={**options.columns, **found})
    return read_queries(file, name, options, lambda row: row)


def read_rows(
    uploads: Sequence[Upload], how: Mapping[str, Any], warn: Callable[[str], None]
) -> tuple[list[Reading[QueryRow]], list[Row]]:
    uploads, keys = sort_out(uploads)
    readings = [read_benchmark(upload.file, upload.name, how) for upload in uploads]
    rows, faults, seen = [], [], dict[str, str]()
    for position, reading in enumerate(readings):
        part = ncb_part(reading.name)[1] if len(readings) > 1 else ""
        for each in _completed(reading, keys, part):
            place = f"{reading.name}, line {each.line}"
            if not isinstance(each, Parsed):
                faults.append(f"{place}: {each.reason}")
            elif not each.value.question.strip():
                faults.append(f"{place}: the question is empty")
            elif (name := each.value.source_id) in seen:
                faults.append(f"{place}: the id “{name}” is also in {seen[name]}")
            elif not name and "id" in reading.columns:
                faults.append(f"{place}: the id is missing")
            elif (split := _split_of(each.value, reading.name)) is None:
                faults.append(f"{place}: its split is not test, dev or private")
            else:
                rows.append(Row(position, each.line, each.value, split))
                seen.update({name: place} if name else {})
        for warning in reading.warnings:
            warn(warning)
    if faults:
        more = f"; and {len(faults) - _NAMED:,} more" if faults[_NAMED:] else ""
        raise Refused(f"Nothing was adopted. {'; '.join(faults[:_NAMED])}{more}.")
    _warn_of_losses([row.content for row in rows], warn)
    _warn_of_faults([row.content for row in rows], warn)
    if spare := [name for name in keys if name not in seen]:
        warn(f"Keys with no question: {listed(spare)}.")
    return readings, rows


def _completed(
    reading: Reading[QueryRow], keys: Keys, part: str
) -> Iterator[Parsed[QueryRow] | BadRow]:
    """NaturalCodeBench's files repeat each other's ids, so together they get their part's name."""
    for each in reading:
        if isinstance(each, Parsed):
            try:
                apply_key(each.value, keys)
            except Invalid as reason:
                yield BadRow(each.line, str(reason), "")
                continue
            if part and each.value.source_id:
                each.value.source_id = f"{part}-{each.value.source_id}"
        yield each


def _split_of(row: QueryRow, file_name: str) -> str | None:
    """None for a name that is not known: taking it for test might publish a hidden item."""
    given = (str(value) for key, value in row.metadata.items() if key.lower() == "split")
    if name := next(given, "").strip().lower():
        return _SPLITS.get(name)
    stem = file_name.partition(".")[0].lower()
    return stem if stem in (DEV, PRIVATE) else ""


def _warn_of_losses(rows: Sequence[QueryRow], warn: Callable[[str], None]) -> None:
    if count := sum(not row.reference for row in rows):
        warn(f"Items with no reference: {count}. `--map reference=COLUMN` names its column.")
    if count := sum(row.turns > 1 for row in rows):
        warn(f"Items with several turns, of which only the first is adopted: {count}.")
    if others := dict.fromkeys(
        key for row in rows for key in row.metadata if key.lower() not in ("split", "canary")
    ):
        warn(f"These columns stay with the queries, and are not released: {listed(others)}.")


def _warn_of_faults(rows: Sequence[QueryRow], warn: Callable[[str], None]) -> None:
    if letters := lopsided_keys(rows):
        warn(f"The key is lopsided: {', '.join(letters)} is right far more often than by chance.")
    faults = defaultdict(list)
    for at, row in enumerate(rows, 1):
        for name, _words in KINDS[row.kind].faults(row):
            faults[name].append(row.source_id or at)
    for name, ids in faults.items():
        warn(f"Items with the flag {name}: {listed(ids)}.")
