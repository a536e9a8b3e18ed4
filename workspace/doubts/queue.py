from collections import defaultdict
from dataclasses import dataclass

from django.db.models import F, Q
from django.utils.translation import gettext as _

from annotation.checks.evidence import EvidenceConflict
from benchwright.items.kinds import ITEM_KINDS
from benchwright.models import Project
from benchwright.text import opening
from curation.doubt.doubts import Doubt, most_doubtful
from curation.models import Finding, Query, Stage
from exports.models import ReleaseItem
from exports.releases.lineage import find_release

_SETTLED = [Stage.VERIFIED, Stage.ADOPTED]


@dataclass(frozen=True)
class DoubtfulReference:
    query: Query
    doubt: Doubt
    # Its newest release, if that has this very text and nobody is mending it.
    item: ReleaseItem | None
    # Where the evidence says otherwise.
    conflicts: list[Finding]

    @property
    def preferred(self) -> str:
        """The answer that the opposing models give."""
        answer = self.doubt.vote and self.doubt.vote.preferred
        content = self.query.current
        return ITEM_KINDS[content.kind].final(content, answer.text) if answer else ""

    @property
    def erratum(self) -> str:
        """A text to begin one with."""
        sentences = [reason.rstrip(".。") for reason in self.doubt.reasons]
        if self.preferred:
            sentences.append(_("They answer: %(text)s") % {"text": opening(self.preferred, 200)})
        return "; ".join(sentences)


def doubts_in(project: Project, version: str = "") -> list[tuple[int, Doubt]]:
    """By query id, in order. Of a release, those that still have its text, and no open task."""
    if not version:
        return list(most_doubtful(project).items())
    items = find_release(project, version).items
    unchanged = items.filter(query__revision=F("revision"), query__stage__in=_SETTLED)
    return list(most_doubtful(project, Q(query__in=unchanged.values("query"))).items())


def described(doubts: list[tuple[int, Doubt]], version: str = "") -> list[DoubtfulReference]:
    """For one page of them."""
    queries = Query.objects.select_related("revision").in_bulk([pk for pk, _doubt in doubts])
    released = ReleaseItem.objects.filter(
        query__in=queries, query__revision=F("revision"), query__stage__in=_SETTLED
    )
    if version:
        released = released.filter(release__version=version)
    rows = released.select_related("release").defer("release__record", "release__header")
    items = {item.query_id: item for item in rows.order_by("release")}
    conflicts = defaultdict(list)
    for finding in Finding.objects.filter(query__in=queries, name=EvidenceConflict.name).open():
        conflicts[finding.query_id].append(finding)
    return [
        DoubtfulReference(queries[pk], doubt, items.get(pk), conflicts[pk]) for pk, doubt in doubts
    ]
