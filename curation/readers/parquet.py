"""Parquet files, a batch of rows at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from itertools import count
from typing import IO, Any

from benchwright.notices import Notice
from curation.readers.rows import Layout, Row, Rows, Unreadable
from curation.readers.unpacking import require_size, seekable, size_of

_BATCH = 256


def parquet_layout(file: IO[bytes]) -> Layout:
    with _open(file) as table:
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        require_size(sum(group.total_byte_size for group in groups), size_of(file))
        names = table.schema_arrow.names

    def rows() -> Rows:
        with _open(file) as table:
            batches = table.iter_batches(_BATCH, use_threads=False)
            numbers = count(1)
            for batch in batches:
                size = batch.nbytes // len(batch)
                for record in _records(batch):
                    yield Row(next(numbers), _as_json(record), size)

    return Layout("parquet", rows, names=names, fragile=True)


@contextmanager
def _open(file: IO[bytes]) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    with seekable(file) as plain:
        try:
            yield pyarrow.parquet.ParquetFile(plain, buffer_size=1024**2, pre_buffer=False)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise Unreadable(Notice("is a damaged or incomplete Parquet file")) from error


def _records(batch: Any) -> Any:
    import pyarrow

    def coarser(kind: Any) -> Any:
        # Python's times stop at microseconds, and pyarrow refuses to round.
        if pyarrow.types.is_timestamp(kind):
            return pyarrow.timestamp("us", kind.tz)
        if pyarrow.types.is_struct(kind):
            return pyarrow.struct([field.with_type(coarser(field.type)) for field in kind])
        if pyarrow.types.is_list(kind):
            return pyarrow.list_(coarser(kind.value_type))
        return kind

    schema = pyarrow.schema(coarser(pyarrow.struct(batch.schema)))
    if "[ns" in str(batch.schema):
        batch = batch.cast(schema, safe=False)
    return batch.to_pylist()


def _as_json(value: Any) -> Any:
    """The value as the JSON reader would give it, with numbers as text."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            # An image or a sound.
            return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        # pandas stores a column of ids as floats once one is missing.
        return None if math.isnan(value) else repr(value).removesuffix(".0")
    return str(value)
