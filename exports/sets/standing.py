"""Whether a set is approved. Derived from its revisions each time, never stored."""

from dataclasses import dataclass

from benchwright.text import digest
from curation.models import Stage
from exports.models import Approval, QuestionSet


@dataclass(frozen=True)
class Standing:
    items: int
    content_hash: str
    # The queries that were edited or dropped since they joined the set.
    unready: list[int]
    approvals: list[Approval]
    void_approvals: list[Approval]

    @property
    def approved(self) -> bool:
        return bool(self.approvals) and not self.unready


def standing_of(question_set: QuestionSet) -> Standing:
    rows = list(question_set.queries.values_list("pk", "revision", "stage", "dropped"))
    content_hash = digest([revision for _id, revision, _stage, _dropped in rows])
    approvals = question_set.approvals.select_related("user")
    return Standing(
        items=len(rows),
        content_hash=content_hash,
        unready=[
            pk for pk, _revision, stage, dropped in rows if dropped or stage != Stage.VERIFIED
        ],
        approvals=[a for a in approvals if a.content_hash == content_hash],
        void_approvals=[a for a in approvals if a.content_hash != content_hash],
    )
