"""The machine's guess about a pair that is under review, and how often people agreed."""

from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from curation.dedup.facts import Difference
from curation.dedup.thresholds import LIKELY
from curation.log_templates.finding import Templates
from curation.models import Decision, Drop, Pair, Reason

DIFFERENCES = {
    Difference.LANGUAGE: _("One may be a translation of the other."),
    Difference.NUMBER: _("A number differs."),
    Difference.SYMBOL: _("A symbol differs."),
    Difference.NEGATION: _("A negation differs."),
    Difference.NAME: _("A name differs."),
    Difference.ORDER: _("The order or direction differs."),
    Difference.WORDS: _("Some words differ."),
    Difference.LENGTH: _("Long texts, in which one word can matter."),
}
# Paraphrases differ in these ways too.
_HARMLESS = {None, Difference.WORDS, Difference.LANGUAGE}


@dataclass(frozen=True)
class Opinion:
    guess: Decision
    difference: Difference | None

    @property
    def reason(self) -> str:
        return str(DIFFERENCES[self.difference]) if self.difference else ""


@dataclass(frozen=True)
class Agreement:
    decided: int
    # Decided as the machine had guessed.
    agreed: int
    # Paraphrases that the machine merged by itself, and those of them that a person took out.
    merged: int
    undone: int

    @property
    def share(self) -> float | None:
        return self.agreed / self.decided if self.decided else None


def pending_pairs(project: Project) -> QuerySet[Pair]:
    return (
        Pair.objects.filter(project=project)
        .pending()
        .prefetch_related("query__revision", "match__revision")
    )


def opinion_on(pair: Pair, templates: Templates) -> Opinion:
    """Worked out when it is shown: most pairs of a large log are never looked at."""
    from curation.dedup.guards import difference
    from curation.dedup.wording import Wording

    texts = (templates.user_words(side.current.question) for side in (pair.match, pair.query))
    found = difference(*map(Wording, texts))
    same = pair.score >= LIKELY and found in _HARMLESS
    return Opinion(Decision.SAME if same else Decision.DIFFERENT, found)


def agreement_in(project: Project) -> Agreement:
    decisions = project.pairs.exclude(guess="").aggregate(
        decided=Count("pk"), agreed=Count("pk", filter=Q(guess=F("decision")))
    )
    merges = Drop.objects.filter(
        Q(undone_at=None) | Q(overruled=True),
        query__project=project,
        reason=Reason.PARAPHRASE,
        by_machine=True,
    ).aggregate(merged=Count("pk"), undone=Count("pk", filter=Q(overruled=True)))
    return Agreement(**decisions, **merges)
