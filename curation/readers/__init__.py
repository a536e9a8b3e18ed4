"""Reading rows from JSON, CSV, Excel, Parquet and text files."""

from curation.readers.columns import Schema, label_of, text_of
from curation.readers.reading import Cells, Parsed, Reading
from curation.readers.rows import BadRow, Hints, Invalid

__all__ = [
    "BadRow",
    "Cells",
    "Hints",
    "Invalid",
    "Parsed",
    "Reading",
    "Schema",
    "label_of",
    "text_of",
]
