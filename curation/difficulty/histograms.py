"""What a share would keep of each category, before it is applied."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from benchwright.models import Project
from curation.difficulty.keeping import selection_for
from curation.models import Rule
from curation.queries.categories import category_names

BINS = 10


@dataclass
class Bin:
    low: float
    high: float
    kept: int = 0
    dropped: int = 0

    @property
    def count(self) -> int:
        return self.kept + self.dropped


@dataclass
class Histogram:
    category: str
    bins: list[Bin]
    kept: int = 0
    dropped: int = 0
    _kept_values: list[float] = field(default_factory=list, repr=False)

    def add(self, value: float | None, kept: bool) -> None:
        """An unranked query has no value, and is in no bin."""
        counters: list[Bin | Histogram] = [self]
        if value is not None:
            counters.append(next((each for each in self.bins if value < each.high), self.bins[-1]))
            self._kept_values += [value] * kept
        for counter in counters:
            if kept:
                counter.kept += 1
            else:
                counter.dropped += 1

    @property
    def mean(self) -> float:
        """Of those that are kept. 0 if none of them is ranked."""
        return round(fmean(self._kept_values or [0]), 3)

    @property
    def tallest(self) -> int:
        return max(each.count for each in self.bins)


def histograms_of(project: Project, share: float, by: str) -> list[Histogram]:
    selection = selection_for(project, share, by)
    hardest = by == Rule.HARDEST
    low = 0 if hardest else -1
    edges = [round(low + (1 - low) * step / BINS, 1) for step in range(BINS + 1)]
    members = defaultdict(list)
    for query in selection.scored:
        members[query.category].append(query)
    histograms = []
    for name in [*category_names(project), ""]:
        if name in members:
            histograms.append(Histogram(name, [Bin(*ends) for ends in pairwise(edges)]))
            for query in members[name]:
                value = query.difficulty if hardest else query.separation
                histograms[-1].add(value if query.is_ranked else None, query.id in selection.kept)
    return histograms
