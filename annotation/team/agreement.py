"""How far verifiers agree, over the references that several of them judged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

# Each verifier's verdict on one revision.
Ballot = Mapping[str, str]


@dataclass(frozen=True)
class Pairing:
    one: str
    other: str
    references: int
    same: float


@dataclass(frozen=True)
class Agreement:
    references: int
    # The share of pairs of verdicts that are the same.
    same: float | None
    # Krippendorff's, which takes out chance. It has no value while all verdicts are alike.
    alpha: float | None
    pairs: list[Pairing]


def agreement_in(ballots: Sequence[Ballot]) -> Agreement:
    ballots = [ballot for ballot in ballots if len(ballot) > 1]
    met: Counter[tuple[str, str]] = Counter()
    agreed: Counter[tuple[str, str]] = Counter()
    observed = 0.0
    for ballot in ballots:
        for one, other in combinations(sorted(ballot), 2):
            met[one, other] += 1
            agreed[one, other] += ballot[one] == ballot[other]
            observed += 2 * (ballot[one] != ballot[other]) / (len(ballot) - 1)
    verdicts = Counter(verdict for ballot in ballots for verdict in ballot.values())
    total = verdicts.total()
    expected = total**2 - sum(count**2 for count in verdicts.values())
    return Agreement(
        references=len(ballots),
        same=agreed.total() / met.total() if met else None,
        alpha=1 - (total - 1) * observed / expected if expected else None,
        pairs=[Pairing(*pair, met[pair], agreed[pair] / met[pair]) for pair in sorted(met)],
    )
