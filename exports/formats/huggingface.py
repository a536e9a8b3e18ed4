"""A data set's folder for the Hugging Face hub: Parquet, the card's front matter, and Croissant."""

import re
from itertools import islice
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from benchwright.items.content import NEWER_FIELDS, is_string
from benchwright.notices import Notice
from exports.formats import croissant
from exports.formats.bundle import Bundle, json_line, write_json

CARRIES = NEWER_FIELDS

_ROW_GROUP = 5000
# The columns that are lists of objects, with each object's keys.
_LISTS = {"evidences": ("url", "quote"), "history": ("role", "content")}
# The hub takes only the ids on its own list.
_LICENCES = re.compile(
    r"mit|apache-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|odc-by|odbl|pddl|bsd-[23]-clause"
    r"|cdla-permissive-[12]\.0|cdla-sharing-1\.0|[al]?gpl-3\.0|unlicense"
)


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_payload()
    has_integer_ids = all(isinstance(item.question_id, int) for item in bundle.items())
    # As JSON: a payload's fields differ by kind, and a struct cannot be empty.
    text_columns = [name for name in bundle.columns if name not in _LISTS]
    json_columns = [name for name in text_columns if not is_string(name)]
    if bundle.has_metadata:
        text_columns.append("metadata")
        json_columns.append("metadata")
    text_columns.insert(
        text_columns.index("reference" if bundle.references else "question") + 1, "canary"
    )
    # Declared: an inferred type would differ between splits, or be null for empty lists.
    types = [("question_id", pa.int64() if has_integer_ids else pa.string())]
    types += [(name, pa.string()) for name in text_columns]
    for name, keys in _LISTS.items():
        if name in bundle.columns:
            types.append((name, pa.list_(pa.struct([(key, pa.string()) for key in keys]))))
    if "history" in bundle.columns:
        bundle.warn(Notice("The Parquet files have `history`, but croissant.json leaves it out"))
    schema = pa.schema(types)
    files = {split: f"data/{split}.parquet" for split in bundle.splits}
    id_type = int if has_integer_ids else str
    (folder / "data").mkdir()
    for split, name in files.items():
        rows = (
            bundle.fields(item)
            | {"question_id": id_type(item.question_id), "canary": bundle.canary}
            | {column: json_line(value) for column, value in item.values(json_columns).items()}
            for item in bundle.items(split)
        )
        with (folder / name).open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
            while chunk := list(islice(rows, _ROW_GROUP)):
                writer.write_table(pa.Table.from_pylist(chunk, schema))
    columns = {"question_id": "Integer" if has_integer_ids else "Text"} | dict.fromkeys(
        text_columns, "Text"
    )
    write_json(folder / "croissant.json", croissant.describe(bundle, folder, files, columns))
    data_files = [{"split": split, "path": name} for split, name in files.items()]
    bundle.front_matter = {
        "pretty_name": bundle.record["name"],
        **_licence(bundle.record["licence"]),
        "language": [code for code in bundle.record["languages"] if code != "und"],
        "task_categories": ["text-generation"],
        "configs": [{"config_name": "default", "data_files": data_files}],
    }
    bundle.usage = "datasets.load_dataset(FOLDER)"


def _licence(name: str) -> dict[str, str]:
    slug = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-")
    if not name or _LICENCES.fullmatch(slug):
        return {"license": slug or "unknown"}
    return {"license": "other", "license_name": slug or "custom"}
