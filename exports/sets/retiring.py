"""Which of a release's items should leave the next version, and which must stay to link the two."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.models import Project
from curation.models import Finding, Query
from curation.models.findings import OVERLAP
from curation.queries.turns import in_turn
from exports.models import Release

SATURATED = "saturated"
REASONS = {
    OVERLAP: _("Leaked: found in another file"),
    SATURATED: _("Saturated: every recent model passes"),
}
# The share of a release that stays, so that scores on it can be placed on the next one's scale.
LINKING_SHARE = 0.2

# Each gives the mean score of the release's saturated queries, by id. A later app adds its own.
SATURATION_FINDERS: set[Callable[[Release], Mapping[int, float]]] = set()


@dataclass(frozen=True)
class Retirement:
    # The ids of queries, by reason. One that has both is under the first.
    retired: dict[str, list[int]] = field(default_factory=dict)
    # Saturated, and kept all the same.
    linking: list[int] = field(default_factory=list)

    @property
    def ids(self) -> set[int]:
        return {pk for ids in self.retired.values() for pk in ids}


def require_reasons(reasons: Collection[str]) -> None:
    if unknown := set(reasons) - REASONS.keys():
        message = _("There is no reason “%(name)s” to retire an item; there are %(known)s.")
        raise Refused(message % {"name": min(unknown), "known": ", ".join(REASONS)})


def leaked_among(queries: QuerySet[Query]) -> set[int]:
    flags = Finding.objects.filter(query__in=queries, name=OVERLAP).open()
    return set(flags.values_list("query", flat=True))


def retirement_of(
    release: Release, queries: QuerySet[Query], reasons: Collection[str]
) -> Retirement:
    """Among these queries of the release. One that has leaked is never kept for linking."""
    leaked = leaked_among(queries) if OVERLAP in reasons else set()
    means: dict[int, float] = {}
    for find in SATURATION_FINDERS if SATURATED in reasons else ():
        means.update(find(release))
    rows = [
        row
        for row in queries.values_list("pk", "revision__category", "revision")
        if row[0] not in leaked
    ]
    # One that was edited since has not been scored as it now is.
    released = set(release.items.values_list("revision", flat=True))
    easy = [
        (pk, category) for pk, category, revision in rows if pk in means and revision in released
    ]
    saturated = in_turn(sorted(easy, key=lambda row: means[row[0]]))
    needed = max(0, math.ceil(LINKING_SHARE * release.size) - (len(rows) - len(saturated)))
    retired = {OVERLAP: sorted(leaked), SATURATED: sorted(saturated[needed:])}
    return Retirement({why: ids for why, ids in retired.items() if ids}, sorted(saturated[:needed]))


def retired_before(project: Project) -> set[int]:
    """The queries that a released set retired. Only a choice by hand brings one back."""
    records = project.sets.filter(releases__is_published=True).values_list("retired", flat=True)
    return {pk for record in records for ids in record.values() for pk in ids}
