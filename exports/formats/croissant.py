"""Croissant 1.0 metadata for Parquet files."""

import hashlib
from pathlib import Path
from typing import Any

from benchwright.notices import Notice
from exports.formats.bundle import Bundle

_CR = "http://mlcommons.org/croissant/"
_TERMS = (
    "citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace separator "
    "source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": _CR,
    "rai": f"{_CR}RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def describe(
    bundle: Bundle, folder: Path, files: dict[str, str], columns: dict[str, str]
) -> dict[str, Any]:
    """`files` has a path for each split, and `columns` a schema.org type for each name."""
    record = bundle.record
    if unset := [name for name in ("licence", "creator", "url") if not record[name]]:
        bundle.warn(Notice("Croissant wants what the project had not set at the release"), *unset)
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": f"{_CR}1.0",
        "name": bundle.name,
        "description": record["description"] or record["name"],
        "version": record["version"],
        "license": record["licence"] or "unknown",
        "url": record["url"] or f"urn:sha256:{record['sha256']}",
        "creator": {"@type": "sc:Organization", "name": record["creator"] or "unknown"},
        "datePublished": record["date"],
        "distribution": [_file(folder, name) for name in files.values()],
        "recordSet": [_records(split, name, columns) for split, name in files.items()],
    }


def _file(folder: Path, name: str) -> dict[str, Any]:
    with (folder / name).open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return {
        "@type": "cr:FileObject",
        "@id": name,
        "contentUrl": name,
        "encodingFormat": "application/x-parquet",
        "sha256": sha256,
    }


def _records(split: str, file: str, columns: dict[str, str]) -> dict[str, Any]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{split}/{name}",
            "dataType": f"sc:{kind}",
            "source": {"fileObject": {"@id": file}, "extract": {"column": name}},
        }
        for name, kind in columns.items()
    ]
    return {"@type": "cr:RecordSet", "@id": split, "name": split, "field": fields}
