from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.judging import builtin
from benchwright.llm import local
from benchwright.models import Project
from curation.difficulty import scoring
from curation.difficulty.panel import Member, ask, assemble, unanswered
from curation.difficulty.selection import Scored, hardest
from curation.models import DifficultyRun, Drop, Query, Rating, Reason, Stage
from curation.models.queries import UNROUTED
from curation.queries.drops import apply_drops, undo_drops


@dataclass
class _Scores:
    scored: list[Scored] = field(default_factory=list)
    # For each scored query: the revision that was scored, and against what.
    grounds: dict[int, tuple[int, str]] = field(default_factory=dict)
    obstacles: dict[int, str] = field(default_factory=dict)


def work(lease: Lease) -> dict[str, Any]:
    project, options = lease.project, lease.options
    panel = assemble(options["models"])
    sample = sample_of(project, options["sample"])
    if not sample:
        raise Refused("There are no queries to score; ingest a log first.")
    calls = calls_needed(project, panel, options["judge"], sample)
    check_models(lease, calls)
    for member, questions in calls.items():
        ask(lease, member, questions)

    scores = _score(lease, panel, sample)
    for ids in chunked(scores.obstacles):
        with lease.commit():
            # One that an earlier panel scored keeps its score.
            Query.objects.filter(pk__in=ids, stage=Stage.INGESTED).update(stage=Stage.UNSCORED)
    result: dict[str, Any] = {"kept": 0, "dropped": 0, "unscored": len(scores.obstacles)}
    result["basis"] = dict(Counter(basis for _revision, basis in scores.grounds.values()))
    commonest = Counter(scores.obstacles.values()).most_common(3)
    causes = "; ".join(f"{count} because {why}" for why, count in commonest)
    if not scores.scored:
        raise Refused(f"No query could be scored: {causes}.", result=result)
    if causes:
        lease.warn(f"Not scored, and so not routed unless an earlier run scored them: {causes}.")
    return result | _select(lease, scores)


def _select(lease: Lease, scores: _Scores) -> dict[str, int]:
    project, options = lease.project, lease.options
    lease.begin("selecting", total=len(scores.scored))
    with lease.commit():
        settings = {"panel": options["models"], "judge": options["judge"], "keep": options["keep"]}
        run, _created = project.difficulty_runs.get_or_create(job=lease.job, defaults=settings)
    # The share is of all scored queries, though only those that this run scored are moved.
    standing = project.queries.contenders().exclude(difficulty=None)
    earlier = standing.values_list("pk", "revision__category", "difficulty", "fingerprint")
    pool = [
        Scored(pk, category, score or 0, lot)
        for pk, category, score, lot in earlier
        if pk not in scores.grounds
    ]
    hard = hardest([*scores.scored, *pool], options["keep"])
    counts: Counter[str] = Counter()
    for chunk in chunked(scores.scored):
        with lease.commit(advance=len(chunk)):
            counts += _apply(chunk, hard, scores, run)
    if counts["withdrawn"]:
        lease.warn(
            f"Routed tasks that nobody had opened, now dropped as easy: {counts['withdrawn']}."
        )
    return {"kept": counts["kept"], "dropped": counts["dropped"]}


def sample_of(project: Project, size: int | None) -> set[int]:
    # Fingerprints are hashes, so a sample is even, repeatable, and part of any larger one.
    ids = project.queries.contenders().order_by("fingerprint").values_list("pk", flat=True)
    return set(ids[:size])


def calls_needed(
    project: Project, panel: list[Member], judge: str, sample: set[int]
) -> dict[Member, list[str]]:
    if judge != builtin.NAME:
        # A recorded judge cannot rate a new answer.
        return {}
    return unanswered(project, panel, _in_chunks(sample))


def check_models(lease: Lease, panel: Iterable[Member]) -> None:
    """Find a model that cannot be had now, not after the others have worked for an hour."""
    for member in panel:
        if member.model:
            lease.begin("loading", subject=member.name)
            local.check(member.model.local)


def _score(lease: Lease, panel: list[Member], sample: set[int]) -> _Scores:
    lease.begin("scoring", total=len(sample))
    scores = _Scores()
    for chunk in _in_chunks(sample):
        outcomes = scoring.score(lease.project, panel, lease.options["judge"], chunk)
        with lease.commit(advance=len(chunk)):
            ratings = (rating for outcome in outcomes.values() for rating in outcome.ratings)
            Rating.objects.bulk_create([rating for rating in ratings if rating.pk is None])
        for query in chunk:
            outcome, revision = outcomes[query.pk], query.current
            if outcome.ratings:
                scores.scored.append(
                    Scored(query.pk, revision.category, outcome.difficulty, query.fingerprint)
                )
                scores.grounds[query.pk] = revision.pk, outcome.ratings[0].basis
            else:
                scores.obstacles[query.pk] = outcome.obstacle
    return scores


def _in_chunks(ids: set[int]) -> Iterator[list[Query]]:
    queries = Query.objects.select_related("revision")
    return (list(queries.filter(pk__in=chunk)) for chunk in chunked(sorted(ids)))


def _apply(
    chunk: list[Scored], hard: set[int], scores: _Scores, run: DifficultyRun
) -> Counter[str]:
    """Store the difficulties, drop the easy queries and bring back the rest."""
    ids = [entry.id for entry in chunk]
    overruled = Drop.objects.filter(query__in=ids, reason=Reason.EASY, overruled=True)
    spared = hard.intersection(ids).union(overruled.values_list("query", flat=True))
    queries = Query.objects.contenders().in_bulk(ids)
    drops, returning, counts = [], [], Counter[str]()
    for entry in chunk:
        query, (revision, basis) = queries.get(entry.id), scores.grounds[entry.id]
        # It may have been merged, dropped or edited since it was scored.
        if query is None or query.revision_id != revision:
            continue
        routed = query.stage not in UNROUTED
        query.difficulty, query.difficulty_basis, query.difficulty_run = (
            entry.difficulty,
            basis,
            run,
        )
        query.stage = query.stage if routed else Stage.SCORED
        query.save(update_fields=["difficulty", "difficulty_basis", "difficulty_run", "stage"])
        is_easy = not (query.touched or entry.id in spared)
        counts["dropped" if is_easy else "kept"] += 1
        if is_easy and not query.dropped:
            drops.append(Drop(query=query, reason=Reason.EASY, score=entry.difficulty))
            counts["withdrawn"] += routed
        elif query.dropped and not is_easy:
            returning.append(query.pk)
    apply_drops(drops)
    undo_drops(returning)
    return counts


KIND = JobKind(
    "difficulty",
    _("Difficulty"),
    work,
    summary=_("Kept %(kept)d, dropped as easy %(dropped)d, unscored %(unscored)d."),
    phases={
        "loading": _("Loading %(subject)s"),
        "answering": _("%(subject)s is answering"),
        "scoring": _("Scoring"),
        "selecting": _("Keeping the hardest"),
    },
)
