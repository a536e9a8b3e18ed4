"""How a set's items are spread, and where it lacks some."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from curation.difficulty.histograms import BINS
from curation.models.queries import LANGUAGE_NAMES
from curation.queries.naming import CategoryNames
from exports.formats.item import SPLITS
from exports.sets.approval import ApprovalStatus
from exports.sets.recipe import candidates_among, could_be_added


@dataclass(frozen=True)
class Share:
    name: str
    items: int
    # Verified, within the set's filters, and not in it.
    available: int
    quota: int | None

    @property
    def lacking(self) -> int:
        return max(0, (1 if self.quota is None else self.quota) - self.items)

    @property
    def extent(self) -> int:
        """The length of its bar in a chart."""
        return max(self.items + self.available, self.quota or 0)


class Chart(NamedTuple):
    title: str
    labelled_shares: list[tuple[str, Share]]
    # The largest `extent` of its shares.
    widest: int


@dataclass(frozen=True)
class Balance:
    categories: list[Share]
    languages: list[Share]
    splits: dict[str, int]
    # In tenths, from easy to hard.
    difficulty: list[int]
    unscored: int
    names: CategoryNames

    @property
    def charts(self) -> list[Chart]:
        categories = [
            (self.names.category(share.name) or _("Uncategorised"), share)
            for share in self.categories
        ]
        languages = [
            (str(LANGUAGE_NAMES.get(share.name, share.name)), share) for share in self.languages
        ]
        return [
            Chart(title, shares, max((share.extent for _label, share in shares), default=0))
            for title, shares in ((_("Categories"), categories), (_("Languages"), languages))
        ]

    @property
    def tallest(self) -> int:
        return max(self.difficulty)


def balance_of(status: ApprovalStatus) -> Balance:
    question_set = status.set
    project = question_set.project
    inside = candidates_among(question_set.queries.all())
    outside = could_be_added(question_set)
    taxonomy = project.categories.filter(parent=None).values_list("name", flat=True)
    scores = [each.difficulty for each in inside if each.difficulty is not None]
    tenths = Counter(min(BINS - 1, int(score * BINS)) for score in scores)
    splits = Counter(status.splits.values())
    return Balance(
        categories=_shares(
            inside=Counter(each.category for each in inside),
            outside=Counter(each.category for each in outside),
            expected=taxonomy,
            quotas=question_set.category_quotas,
        ),
        languages=_shares(
            inside=Counter(each.language for each in inside),
            outside=Counter(each.language for each in outside),
            expected=[],
            quotas=question_set.language_quotas,
        ),
        splits={name: splits[name] for name in SPLITS},
        difficulty=[tenths[tenth] for tenth in range(BINS)],
        unscored=len(inside) - len(scores),
        names=CategoryNames(project),
    )


def _shares(
    inside: Counter[str], outside: Counter[str], expected: Iterable[str], quotas: Mapping[str, int]
) -> list[Share]:
    present = [name for name, _count in inside.most_common()]
    names = dict.fromkeys([*expected, *present, *quotas])
    return [Share(name, inside[name], outside[name], quotas.get(name)) for name in names]
