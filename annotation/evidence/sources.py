"""Cleaning the evidence that a person enters, and pairing it with its fetched pages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotation.evidence.library import LibraryQuote, look_up
from annotation.evidence.pages import has_quote
from annotation.models import Snapshot
from benchwright.errors import Refused
from curation.models import Revision

MAX_EVIDENCES = 50


def clean_evidences(
    items: Iterable[Mapping[str, str]], strict: bool = True
) -> list[dict[str, str]]:
    """The evidence as it is stored: with no empty rows, and no spaces around a URL.

    With `strict`, too many rows and a row without a quote are refused.
    """
    evidences = []
    for item in items:
        url = item.get("url", "").strip()
        quote = item.get("quote", "")
        if url or quote.strip():
            evidences.append({"url": url, "quote": quote})
    if not strict:
        return evidences[:MAX_EVIDENCES]
    if len(evidences) > MAX_EVIDENCES:
        raise Refused(_("Give at most %(most)d pieces of evidence.") % {"most": MAX_EVIDENCES})
    for number, evidence in enumerate(evidences, 1):
        if not evidence["quote"].strip():
            message = _("Evidence %(number)d needs a quote from its page.")
            raise Refused(message % {"number": number})
    return evidences


@dataclass(frozen=True)
class Citation:
    """One piece of evidence, with its page if that was fetched."""

    url: str
    quote: str
    snapshot: Snapshot | None
    in_library: LibraryQuote | None = None

    @property
    def found(self) -> bool | None:
        """Whether its source has the quote. None if that is a page that has not been read."""
        if self.in_library:
            return self.in_library.found
        if self.snapshot is None or self.snapshot.error:
            return None
        return has_quote(self.snapshot.text, self.quote)


def citations_in(content: Revision) -> list[Citation]:
    if not content.evidences:
        return []
    snapshots = {each.url: each for each in Snapshot.objects.filter(query=content.query_id)}
    return [
        Citation(
            evidence["url"],
            evidence["quote"],
            snapshots.get(evidence["url"].strip()),
            look_up(content.query.project_id, evidence),
        )
        for evidence in content.evidences
    ]
