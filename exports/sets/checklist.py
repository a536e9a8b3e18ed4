"""What a curator should look at before approving a set."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from benchwright.database.bulk import among
from benchwright.errors import Refused
from benchwright.items.kinds import JUDGED, overused_keys
from curation.doubt.doubts import DOUBTFUL, most_doubtful
from curation.models import Finding, Pair, Revision, Stage
from curation.models.findings import OVERLAP
from exports.formats.item import PRIVATE
from exports.models import QuestionSet, ReleaseItem, SetEvent, SetEventKind
from exports.releases.lineage import last_release

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

LABELS: dict[str, StrOrPromise] = {
    "unverified": _("Unverified items"),
    "checks": _("Items with open checks"),
    "duplicates": _("Undecided duplicates"),
    "personal-data": _("Items that may hold personal data"),
    "empty-categories": _("Empty categories"),
    "left-out": _("Released items that are being mended, or were, and are left out"),
    "lopsided-key": _("Options that are right far too often"),
    "made-public": _("Private items that would become public"),
    "once-public": _("Private items that an earlier release had as public"),
    "leaked": _("Items that were found in another file"),
    "doubtful": _("Doubtful references"),
}
PERSONAL = {"personal-data", "personal-name", "street-address"}


@dataclass(frozen=True)
class ChecklistEntry:
    name: str
    # What was found, such as a query's id or a category's name, by the key that a waiver stores.
    subjects: dict[str, int | str]
    required: bool
    # The newest one that covers all the subjects.
    waiver: SetEvent | None

    @property
    def label(self) -> str:
        return str(LABELS[self.name])

    @property
    def found(self) -> list[int | str]:
        return list(dict.fromkeys(self.subjects.values()))

    @property
    def is_open(self) -> bool:
        return bool(self.subjects) and not self.waiver


def require_entries(names: Collection[str]) -> None:
    if unknown := set(names) - LABELS.keys():
        message = _("The checklist has no “%(name)s”; it has %(known)s.")
        raise Refused(str(message) % {"name": min(unknown), "known": ", ".join(LABELS)})


def checklist_of(
    question_set: QuestionSet,
    required: Collection[str],
    events: Sequence[SetEvent],
    splits: Mapping[int, str],
) -> list[ChecklistEntry]:
    queries = question_set.queries
    unverified = queries.exclude(stage__in=[Stage.VERIFIED, Stage.ADOPTED])
    findings = Finding.objects.filter(query__sets=question_set).open().order_by("query")
    flags = list(findings.values_list("pk", "name", "query"))
    pairs = Pair.objects.pending().filter(query__sets=question_set, match__sets=question_set)
    keyed = Revision.objects.filter(pk__in=queries.values("revision")).exclude(kind__in=JUDGED)
    earlier_splits = _earlier_splits(question_set)
    in_both = sorted(earlier_splits.keys() & splits.keys())
    moved = [pk for pk in in_both if splits[pk] != earlier_splits[pk]]
    subjects: dict[str, dict[str, int | str]] = {
        # By revision: a waiver does not cover what is written later.
        "unverified": {str(rev): pk for pk, rev in unverified.values_list("pk", "revision")},
        "checks": {str(pk): query for pk, name, query in flags if name not in PERSONAL},
        "leaked": {str(pk): query for pk, name, query in flags if name == OVERLAP},
        "doubtful": {str(rev): pk for pk, rev in _doubtful(question_set)},
        "duplicates": {f"{a} {b}": a for a, b in pairs.values_list("query", "match")},
        "personal-data": {str(pk): query for pk, name, query in flags if name in PERSONAL},
        "empty-categories": {name: name for name in _empty_categories(question_set)},
        "left-out": {str(pk): pk for pk in _left_out(question_set)},
        "lopsided-key": {letter: letter for letter in overused_keys(list(keyed))},
        "made-public": {str(pk): pk for pk in moved if earlier_splits[pk] == PRIVATE},
        "once-public": {str(pk): pk for pk in moved if splits[pk] == PRIVATE},
    }
    return [
        ChecklistEntry(
            name, subjects[name], name in required, _waiver(events, name, subjects[name])
        )
        for name in LABELS
    ]


def _doubtful(question_set: QuestionSet) -> list[tuple[int, int]]:
    """Each one's id and its revision's, the most doubtful first."""
    doubts = most_doubtful(question_set.project, Q(query__sets=question_set))
    ids = [pk for pk, doubt in doubts.items() if doubt.value >= DOUBTFUL]
    revisions = dict(question_set.queries.filter(pk__in=among(ids)).values_list("pk", "revision"))
    return [(pk, revisions[pk]) for pk in ids]


def _waiver(events: Sequence[SetEvent], entry: str, subjects: Collection[str]) -> SetEvent | None:
    """The newest waiver of the entry that covers all its subjects."""
    if not subjects:
        return None
    for event in reversed(events):
        waives_entry = event.kind == SetEventKind.WAIVE and event.entry == entry
        if waives_entry and set(subjects) <= set(event.subjects):
            return event
    return None


def _earlier_splits(question_set: QuestionSet) -> dict[int, str]:
    """The last released split of each query that could be moving into or out of private."""
    released = ReleaseItem.objects.filter(query__sets=question_set)
    may_move = released if question_set.private else released.filter(split=PRIVATE)
    # The rows are oldest first, so the dict keeps the newest release's.
    return dict(released.filter(query__in=may_move.values("query")).values_list("query", "split"))


def _empty_categories(question_set: QuestionSet) -> list[str]:
    """Those of the taxonomy (or else the last release) and the quotas. A quota of 0 is exempt."""
    project = question_set.project
    quotas = question_set.category_quotas
    expected = list(project.categories.filter(parent=None).values_list("name", flat=True))
    if not expected and (last := last_release(project)):
        expected = list(last.record["categories"])
    expected += [name for name in quotas if name not in expected]
    present = set(
        question_set.queries.order_by().values_list("revision__category", flat=True).distinct()
    )
    return [name for name in expected if name and name not in present and quotas.get(name) != 0]


def _left_out(question_set: QuestionSet) -> list[int]:
    """Released queries that were edited or are being mended, which the set would silently lose."""
    last = last_release(question_set.project)
    if last is None:
        return []
    settled = Q(query__stage__in=[Stage.VERIFIED, Stage.ADOPTED], query__revision=F("revision"))
    items = last.items.filter(~settled, query__dropped="").exclude(query__sets=question_set)
    return list(items.order_by("query").values_list("query", flat=True))
