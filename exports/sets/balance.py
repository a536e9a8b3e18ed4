"""How a set's items are spread, and where it lacks some."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from curation.difficulty.histograms import BINS
from curation.models.queries import LANGUAGE_NAMES
from exports.formats.item import SPLITS
from exports.sets.approval import ApprovalStatus
from exports.sets.recipe import verified_queries


@dataclass(frozen=True)
class Share:
    name: str
    items: int
    # Verified, and not in the set.
    available: int
    quota: int | None

    @property
    def lacking(self) -> int:
        return max(0, (1 if self.quota is None else self.quota) - self.items)

    @property
    def extent(self) -> int:
        return max(self.items + self.available, self.quota or 0)


@dataclass(frozen=True)
class Balance:
    categories: list[Share]
    languages: list[Share]
    splits: dict[str, int]
    # In tenths, from easy to hard.
    difficulty: list[int]
    unscored: int

    @property
    def charts(self) -> list[tuple[str, list[tuple[str, Share]], int]]:
        """Each has a title, its labelled shares, and the extent of the widest."""
        labelled = {
            _("Categories"): [(s.name or _("Uncategorised"), s) for s in self.categories],
            _("Languages"): [(str(LANGUAGE_NAMES.get(s.name, s.name)), s) for s in self.languages],
        }
        return [
            (title, shares, max((share.extent for _label, share in shares), default=0))
            for title, shares in labelled.items()
        ]

    @property
    def tallest(self) -> int:
        return max(self.difficulty)


def balance_of(standing: ApprovalStatus) -> Balance:
    question_set = standing.set
    project = standing.set.project
    fields = ("revision__category", "language", "difficulty")
    inside = list(question_set.queries.values_list(*fields))
    outside = list(verified_queries(project).exclude(sets=question_set).values_list(*fields))
    taxonomy = project.categories.filter(parent=None).values_list("name", flat=True)

    def shares(at: int, expected: Iterable[str], quotas: Mapping[str, int]) -> list[Share]:
        own, others = (Counter(str(row[at]) for row in rows) for rows in (inside, outside))
        names = dict.fromkeys([*expected, *(name for name, _count in own.most_common()), *quotas])
        return [Share(name, own[name], others[name], quotas.get(name)) for name in names]

    scores = [row[2] for row in inside if row[2] is not None]
    tenths = Counter(min(BINS - 1, int(score * BINS)) for score in scores)
    splits = Counter(standing.splits.values())
    return Balance(
        categories=shares(0, taxonomy, question_set.category_quotas),
        languages=shares(1, [], question_set.language_quotas),
        splits={name: splits[name] for name in SPLITS},
        difficulty=[tenths[at] for at in range(BINS)],
        unscored=len(inside) - len(scores),
    )
