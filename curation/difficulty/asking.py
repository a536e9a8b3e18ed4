"""Asking the panel and the judge: every member about every query, or one member after another."""

from dataclasses import dataclass, field, replace

from benchwright.jobs.lease import Lease
from curation.difficulty import selection
from curation.difficulty.estimating import cheapest_first
from curation.difficulty.scoring import PanelResult, Scoring
from curation.difficulty.suspects import dissenting_answer, flag_suspects
from curation.inference.judges.cases import save_new_ratings
from curation.inference.runner import RequestRunner


@dataclass(frozen=True, slots=True)
class PanelScores:
    """One query's scores, by member of the panel, from 0 to 1."""

    revision: int
    basis: str
    scores: dict[str, float]
    category: str
    fingerprint: str
    # The members that wrote its reference.
    drafters: set[str]
    # How many members were asked, if a thrifty run stopped early.
    answers: int | None = None


@dataclass
class Outcome:
    """By query id: the scores of those that reach the quorum, and why the others do not."""

    scored: dict[int, PanelScores] = field(default_factory=dict)
    obstacles: dict[int, str] = field(default_factory=dict)


def ask_everyone(
    lease: Lease, calls: RequestRunner, scoring: Scoring, *, is_whole_panel: bool = True
) -> Outcome:
    calls.run(scoring.answer_plans(), later=scoring.judge_plans())
    calls.run(scoring.judge_plans())
    lease.begin("scoring", total=len(scoring.sample))
    outcome = Outcome()
    for results, ratings in scoring.rated(lease):
        scored = [result for result in results if len(result.ratings) >= scoring.quorum(result)]
        disputes = [(result, dissenting_answer(result)) for result in scored if is_whole_panel]
        with lease.commit(advance=len(results)):
            save_new_ratings(ratings)
            flag_suspects(lease.project, disputes)
        outcome.scored.update((result.query.pk, _scores_of(result)) for result in scored)
        for result in results:
            if result.query.pk not in outcome.scored:
                outcome.obstacles[result.query.pk] = result.obstacles[0]
    return outcome


def ask_thriftily(lease: Lease, calls: RequestRunner, scoring: Scoring) -> Outcome:
    """After each member, only the queries that look hardest so far go on to the next."""
    panel = cheapest_first(lease.project, scoring.panel)
    outcome = Outcome()
    running = set(scoring.sample)
    for asked in range(1, len(panel)):
        part = scoring.narrowed(panel[:asked], running)
        so_far = ask_everyone(lease, calls, part, is_whole_panel=False)
        # One answer may be too few for a score, and the quorum may forgive the first failures.
        if asked > scoring.spare + 1:
            outcome.obstacles.update(so_far.obstacles)
            running -= so_far.obstacles.keys()
        share = selection.share_to_ask(lease.options["keep"], len(panel), asked)
        stopped = [_ranked(pk, scores) for pk, scores in outcome.scored.items()]
        ranked = [_ranked(pk, scores) for pk, scores in so_far.scored.items()]
        for pk in so_far.scored.keys() - selection.still_in_the_running(stopped + ranked, share):
            outcome.scored[pk] = replace(so_far.scored[pk], answers=asked)
            running.remove(pk)
    last = ask_everyone(lease, calls, scoring.narrowed(panel, running))
    return Outcome(outcome.scored | last.scored, outcome.obstacles | last.obstacles)


def _scores_of(result: PanelResult) -> PanelScores:
    query = result.query
    return PanelScores(
        revision=query.current.pk,
        basis=max(rating.basis for rating in result.ratings.values()),
        # Faults among its criteria can take a rating below 0.
        scores={
            name: max(0, rating.score / rating.max_score) for name, rating in result.ratings.items()
        },
        category=query.current.category,
        fingerprint=query.fingerprint,
        drafters=result.drafters,
    )


def _ranked(query_id: int, found: PanelScores) -> selection.Scored:
    difficulty = selection.difficulty_of(found.scores)
    return selection.Scored(
        query_id, found.category, difficulty, 0, found.fingerprint, answers=found.answers
    )
