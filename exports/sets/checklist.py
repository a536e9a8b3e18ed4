"""What a curator should look at before approving a set."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.items.kinds import JUDGED, overused_keys
from curation.models import Finding, Pair, Revision, Stage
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
}
PERSONAL = {"personal-data", "personal-name", "street-address"}


@dataclass(frozen=True)
class ChecklistEntry:
    name: str
    # By what a waiver knows it: the id of a query, or the name of a category.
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
    released = ReleaseItem.objects.filter(query__sets=question_set)
    crossing = released if question_set.private else released.filter(split=PRIVATE)
    # The newest release has the last word.
    was = dict(released.filter(query__in=crossing.values("query")).values_list("query", "split"))
    moved = {pk: splits[pk] for pk in was.keys() & splits.keys() if splits[pk] != was[pk]}
    subjects: dict[str, dict[str, int | str]] = {
        # By revision: a waiver does not cover what is written later.
        "unverified": {str(rev): pk for pk, rev in unverified.values_list("pk", "revision")},
        "checks": {str(pk): query for pk, name, query in flags if name not in PERSONAL},
        "duplicates": {f"{a} {b}": a for a, b in pairs.values_list("query", "match")},
        "personal-data": {str(pk): query for pk, name, query in flags if name in PERSONAL},
        "empty-categories": {name: name for name in _empty_categories(question_set)},
        "left-out": {str(pk): pk for pk in _left_out(question_set)},
        "lopsided-key": {letter: letter for letter in overused_keys(list(keyed))},
        "made-public": {str(pk): pk for pk in sorted(moved) if was[pk] == PRIVATE},
        "once-public": {str(pk): pk for pk in sorted(moved) if moved[pk] == PRIVATE},
    }
    waivers = [event for event in reversed(events) if event.kind == SetEventKind.WAIVE]

    def waiver(name: str) -> SetEvent | None:
        covering = (
            w for w in waivers if w.entry == name and subjects[name].keys() <= {*w.subjects}
        )
        return next(covering, None) if subjects[name] else None

    return [ChecklistEntry(name, subjects[name], name in required, waiver(name)) for name in LABELS]


def _empty_categories(question_set: QuestionSet) -> list[str]:
    """Of the taxonomy or else the last release, and the quotas. A quota of 0 is on purpose."""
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
    """A new set takes verified queries only, so it would lose these with no word."""
    last = last_release(question_set.project)
    if last is None:
        return []
    settled = Q(query__stage__in=[Stage.VERIFIED, Stage.ADOPTED], query__revision=F("revision"))
    items = last.items.filter(~settled, query__dropped="").exclude(query__sets=question_set)
    return list(items.order_by("query").values_list("query", flat=True))
