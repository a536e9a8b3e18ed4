"""From the panel's answers or recorded ratings to a query's difficulty."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from django.db.models import Q

from benchwright.judging import builtin
from benchwright.models import Project
from benchwright.text import digest
from curation.difficulty.panel import Member, find_answers
from curation.models import Answer, Basis, Query, Rating
from curation.models.difficulty import RECORDED


@dataclass(frozen=True)
class Outcome:
    """One rating from each member of the panel, or else why there is none."""

    ratings: list[Rating] = field(default_factory=list)
    obstacle: str = ""

    @property
    def difficulty(self) -> float:
        return round(1 - fmean(rating.score / rating.max_score for rating in self.ratings), 6)


def score(
    project: Project, panel: Sequence[Member], judge: str, queries: Sequence[Query]
) -> dict[int, Outcome]:
    """Reuses stored ratings. New ones are returned unsaved."""
    answers = find_answers(project, panel, queries)
    if judge != builtin.NAME:
        return _from_records(panel, judge, queries, answers)
    ratings = Rating.objects.filter(query__in=queries, rater=judge).order_by()
    stored = {(rating.query_id, rating.key): rating for rating in ratings}
    return {query.pk: _judge(query, panel, answers[query.pk], stored) for query in queries}


def _judge(
    query: Query,
    panel: Sequence[Member],
    answers: dict[str, Answer],
    stored: dict[tuple[int, str], Rating],
) -> Outcome:
    revision = query.current
    for member in panel:
        if member.name not in answers:
            return Outcome(obstacle=f"{member.name} has no recorded answer")
        if not member.is_gradable(answers[member.name]):
            return Outcome(obstacle=f"{member.name} gave no usable answer")
    if not revision.reference and len(panel) < 2:
        return Outcome(obstacle="there is no reference, and one model cannot disagree")
    ratings = []
    for name, answer in answers.items():
        others = [other for other in answers.values() if other is not answer]
        yardstick = revision.reference or sorted(other.pk for other in others)
        key = digest(builtin.VERSION, revision.question, answer.pk, yardstick)
        if (query.pk, key) in stored:
            ratings.append(stored[query.pk, key])
            continue
        if revision.reference:
            verdict = builtin.against_reference(revision.question, revision.reference, answer.text)
        else:
            texts = [other.text for other in others]
            verdict = builtin.against_panel(revision.question, answer.text, texts)
        ratings.append(
            Rating(
                query=query,
                revision=revision,
                answer=answer,
                model=name,
                rater=builtin.NAME,
                key=key,
                basis=Basis.REFERENCE if revision.reference else Basis.DISAGREEMENT,
                score=verdict.score,
                max_score=builtin.MAX_SCORE,
                reasons=verdict.reasons,
            )
        )
    return Outcome(ratings)


def _from_records(
    panel: Sequence[Member],
    judge: str,
    queries: Sequence[Query],
    answers: dict[int, dict[str, Answer]],
) -> dict[int, Outcome]:
    ids = [query.pk for query in queries]
    owners = Query.objects.filter(Q(pk__in=ids) | Q(duplicate_of__in=ids))
    ratings = (
        Rating.objects.filter(
            query__in=owners, rater=judge, model__in=[member.name for member in panel]
        )
        .select_related("query__revision")
        .order_by()
    )
    found: dict[tuple[int, str], Rating] = {}
    # Later entries win: a query's own rating over a merged query's, and the newer over the older.
    for rating in sorted(
        ratings, key=lambda rating: (rating.query.duplicate_of_id is None, rating.pk)
    ):
        if rating.key == digest(rating.query.current.question):
            found[rating.query.duplicate_of_id or rating.query_id, rating.model] = rating

    def outcome(query_id: int) -> Outcome:
        for member in panel:
            if (query_id, member.name) not in found:
                return Outcome(obstacle=f"{judge} has not rated {member.name}")
            answer = answers[query_id].get(member.name)
            # A rater's 0 for an empty reply is still a failure, not a score.
            if answer and answer.settings == RECORDED and not member.is_gradable(answer):
                return Outcome(obstacle=f"{member.name} gave no usable answer")
        return Outcome([found[query_id, member.name] for member in panel])

    return {query_id: outcome(query_id) for query_id in ids}
