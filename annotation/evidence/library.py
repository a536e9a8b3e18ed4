"""Evidence that cites the project's library. Its URL names the document and its version."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from annotation.evidence.pages import has_quote
from annotation.models import Document

_URL = re.compile(r"(?s)library:(?P<name>.{1,200})#v\d{1,9}")


class LibraryQuote(NamedTuple):
    # None if it was removed.
    document: int | None
    found: bool


def library_url(name: str, version: int) -> str:
    return f"library:{name}#v{version}"


def cited_document(url: str) -> str:
    """Its name. Empty for any other URL."""
    match = _URL.fullmatch(url.strip())
    return match["name"] if match else ""


def look_up(project_id: int, evidence: Mapping[str, str]) -> LibraryQuote | None:
    """In the document as it is now. None unless the evidence cites the library."""
    name = cited_document(evidence["url"])
    if not name or not evidence["quote"].strip():
        return None
    row = Document.objects.filter(project=project_id, name=name).values_list("pk", "text").first()
    if row is None:
        return LibraryQuote(None, found=False)
    pk, text = row
    return LibraryQuote(pk, evidence["quote"].strip() in text or has_quote(text, evidence["quote"]))


def quotes_in_library(project_id: int, evidences: Iterable[Mapping[str, str]]) -> dict[str, bool]:
    """For each quote that cites it: whether its document has it."""
    found = ((evidence["quote"], look_up(project_id, evidence)) for evidence in evidences)
    return {quote: result.found for quote, result in found if result}
