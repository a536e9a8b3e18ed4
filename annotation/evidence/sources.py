"""A reference's evidence: as it is stored, and as it is shown beside its fetched page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotation.evidence.pages import has_quote
from annotation.models import Snapshot
from benchwright.errors import Refused
from curation.models import Revision

MAX_EVIDENCES = 50


@dataclass(frozen=True)
class Citation:
    """One piece of evidence, with its page if that was fetched."""

    url: str
    quote: str
    snapshot: Snapshot | None

    @property
    def found(self) -> bool | None:
        page = self.snapshot
        return has_quote(page.text, self.quote) if page and not page.error else None


def citations_in(content: Revision) -> list[Citation]:
    stored = Snapshot.objects.filter(query=content.query_id) if content.evidences else []
    pages: Mapping[str, Snapshot] = {snapshot.url: snapshot for snapshot in stored}
    return [Citation(e["url"], e["quote"], pages.get(e["url"].strip())) for e in content.evidences]


def clean_evidences(
    items: Iterable[Mapping[str, str]], strict: bool = True
) -> list[dict[str, str]]:
    """Evidence that a person entered: a quote, and the page that it is from if there is one."""
    entered = [(item.get("url", "").strip(), item.get("quote", "")) for item in items]
    evidences = [{"url": url, "quote": quote} for url, quote in entered if url or quote.strip()]
    if strict and len(evidences) > MAX_EVIDENCES:
        raise Refused(_("Give at most %(most)d pieces of evidence.") % {"most": MAX_EVIDENCES})
    for number, evidence in enumerate(evidences, 1):
        if strict and not evidence["quote"].strip():
            message = _("Evidence %(number)d needs a quote from its page.")
            raise Refused(message % {"number": number})
    return evidences[:MAX_EVIDENCES]
