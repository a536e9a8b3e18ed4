"""Answer keys that come in a file of their own, as SafetyBench's do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.notices import Notice, as_clause
from curation.ingest.parsing import QueryRow
from curation.readers.columns import label_of, text_of
from curation.readers.json_rows import decode
from curation.readers.rows import Invalid
from curation.sources.uploads import Upload

Keys = dict[str, dict[str, Any]]
_MAX_BYTES = 50_000_000


def separate_key_files(uploads: Sequence[Upload]) -> tuple[list[Upload], Keys]:
    """The files of questions, and the keys from all other files, by question id."""
    questions = []
    keys = Keys()
    for upload in uploads:
        found = _keys_in(upload)
        if found is None:
            questions.append(upload)
        else:
            keys |= found
    if keys and not questions:
        raise Refused(
            Notice(
                "%(name)s has only answers; adopt it together with its questions.",
                name=uploads[0].name,
            )
        )
    return questions, keys


def apply_key(row: QueryRow, keys: Keys) -> None:
    """Give the row its reference from the key files. Raises `Invalid` if that does not fit it."""
    if key := keys.get(row.source_id):
        answer = text_of(key["answer"], "answer")
        content = row.content
        kind = ITEM_KINDS[content.kind]
        try:
            reference, payload = kind.from_file(content.question, answer, content.payload)
        except Refused as refusal:
            raise Invalid(as_clause(str(refusal))) from None
        category = content.category or label_of(key.get("category"), "category")
        row.content = replace(content, reference=reference, payload=payload, category=category)


def _keys_in(upload: Upload) -> Keys | None:
    upload.file.seek(0)
    content = upload.file.read(_MAX_BYTES)
    upload.file.seek(0)
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    text = content.decode(encoding, "replace").lstrip()
    found = decode(text) if text.startswith("{") else None
    if not (found and isinstance(found, dict)):
        return None
    keyed = (isinstance(v, dict) and "answer" in v and "question" not in v for v in found.values())
    return found if all(keyed) else None
