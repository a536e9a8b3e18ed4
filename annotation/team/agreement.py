"""How far verifiers agree, over the references that several of them judged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

# The verdicts on one revision, by the verifier's name.
Verdicts = Mapping[str, str]


@dataclass(frozen=True)
class VerifierPair:
    one: str
    other: str
    references: int
    same: float


@dataclass(frozen=True)
class Agreement:
    references: int
    # The share of pairs of verdicts that are the same.
    same: float | None
    # Krippendorff's alpha, which corrects for chance. None while all verdicts are alike.
    alpha: float | None
    pairs: list[VerifierPair]


def agreement_in(references: Sequence[Verdicts]) -> Agreement:
    references = [given for given in references if len(given) > 1]
    both_judged: Counter[tuple[str, str]] = Counter()
    agreed: Counter[tuple[str, str]] = Counter()
    # Krippendorff's observed disagreement.
    observed = 0.0
    for given in references:
        for one, other in combinations(sorted(given), 2):
            both_judged[one, other] += 1
            if given[one] == given[other]:
                agreed[one, other] += 1
            else:
                observed += 2 / (len(given) - 1)
    totals = Counter(verdict for given in references for verdict in given.values())
    total = totals.total()
    expected = total**2 - sum(count**2 for count in totals.values())
    return Agreement(
        references=len(references),
        same=agreed.total() / both_judged.total() if both_judged else None,
        alpha=1 - (total - 1) * observed / expected if expected else None,
        pairs=[
            VerifierPair(*pair, both_judged[pair], agreed[pair] / both_judged[pair])
            for pair in sorted(both_judged)
        ],
    )
