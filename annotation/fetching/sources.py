from collections.abc import Mapping
from dataclasses import dataclass

from annotation.fetching.pages import has_quote
from annotation.models import Snapshot
from curation.models import Revision


@dataclass(frozen=True)
class Cited:
    """One piece of evidence, with its page if that was fetched."""

    url: str
    quote: str
    snapshot: Snapshot | None

    @property
    def found(self) -> bool | None:
        page = self.snapshot
        return has_quote(page.text, self.quote) if page and not page.error else None


def cited_in(content: Revision) -> list[Cited]:
    stored = Snapshot.objects.filter(query=content.query_id) if content.evidences else []
    pages: Mapping[str, Snapshot] = {snapshot.url: snapshot for snapshot in stored}
    return [Cited(e["url"], e["quote"], pages.get(e["url"].strip())) for e in content.evidences]
