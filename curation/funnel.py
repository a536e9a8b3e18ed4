"""Counts of a project's rows: how many were read, added, dropped and kept."""

from dataclasses import dataclass

from benchwright.models import Project
from curation.models import Reason, SourceKind, Stage
from curation.models.queries import NOT_DISTINCT, UNROUTED


@dataclass(frozen=True)
class Funnel:
    """read = added + known + rejected; added = kept + dropped; kept is the sum of the stages."""

    read: int
    added: int
    known: int
    rejected: int
    # The questions that members wrote. They count as read and added too.
    written: int
    dropped_by_reason: dict[str, int]
    kept_by_stage: dict[str, int]

    @property
    def dropped(self) -> int:
        return sum(self.dropped_by_reason.values())

    @property
    def kept(self) -> int:
        return sum(self.kept_by_stage.values())

    @property
    def distinct(self) -> int:
        return self.added - sum(self.dropped_by_reason[reason] for reason in NOT_DISTINCT)

    @property
    def routed(self) -> int:
        return self.kept - sum(self.kept_by_stage[stage] for stage in UNROUTED)

    @property
    def verified(self) -> int:
        return self.kept_by_stage[Stage.VERIFIED]


def funnel_of(project: Project) -> Funnel:
    rows = project.sources.filter(kind=SourceKind.QUERIES).totals()
    dropped = dict.fromkeys(Reason.values, 0)
    kept = dict.fromkeys(Stage.values, 0)
    groups = project.tallies.values_list("dropped", "stage", "size")
    for reason, stage, count in groups:
        if reason:
            dropped[reason] += count
        else:
            kept[stage] += count
    written = project.queries.filter(written=True).count()
    rows.update(written=written, read=rows["read"] + written, added=rows["added"] + written)
    return Funnel(**rows, dropped_by_reason=dropped, kept_by_stage=kept)
