from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked, chunked_rows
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

    scored, bases, obstacles = _score(lease, panel, sample)
    result: dict[str, Any] = {"kept": 0, "dropped": 0, "unscored": len(obstacles)}
    result["basis"] = dict(Counter(bases.values()))
    causes = "; ".join(
        f"{n} because {why}" for why, n in Counter(obstacles.values()).most_common(3)
    )
    if not scored:
        # Earlier decisions stand, but these queries must not pass for never having been tried.
        for ids in chunked(obstacles):
            with lease.commit():
                Query.objects.filter(pk__in=ids, stage=Stage.INGESTED).update(stage=Stage.UNSCORED)
        raise Refused(f"No query could be scored: {causes}.", result=result)
    if obstacles:
        lease.warn(f"Unscored queries are not routed: {causes}.")

    lease.begin("selecting", total=len(scored))
    with lease.commit():
        DifficultyRun.objects.get_or_create(
            job=lease.job,
            project=project,
            defaults={
                "panel": options["models"],
                "judge": options["judge"],
                "keep": options["keep"],
            },
        )
    hard = hardest(scored, options["keep"])
    for chunk in chunked(scored):
        with lease.commit(advance=len(chunk)):
            dropped = _apply(chunk, hard, bases)
        result["dropped"] += dropped
        result["kept"] += len(chunk) - dropped
    for ids in chunked(obstacles):
        with lease.commit():
            _mark_unscored(ids)
    return result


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
    queries = Query.objects.select_related("revision")
    return unanswered(
        project, panel, (list(queries.filter(pk__in=c)) for c in chunked(sorted(sample)))
    )


def check_models(lease: Lease, panel: Iterable[Member]) -> None:
    """Find a model that cannot be had now, not after the others have worked for an hour."""
    for member in panel:
        if member.model:
            lease.begin("loading", subject=member.name)
            local.check(member.model.local)


def _score(
    lease: Lease, panel: list[Member], sample: set[int]
) -> tuple[list[Scored], dict[int, str], dict[int, str]]:
    """Queries outside the sample take part if the panel has already answered them."""
    queries = lease.project.queries.contenders().select_related("revision")
    lease.begin("scoring", total=queries.count())
    scored, bases, obstacles = [], {}, {}
    for chunk in chunked_rows(queries):
        outcomes = scoring.score(lease.project, panel, lease.options["judge"], chunk)
        with lease.commit(advance=len(chunk)):
            ratings = (rating for outcome in outcomes.values() for rating in outcome.ratings)
            Rating.objects.bulk_create([rating for rating in ratings if rating.pk is None])
        for query in chunk:
            outcome = outcomes[query.pk]
            if outcome.ratings:
                category = query.current.category
                scored.append(Scored(query.pk, category, outcome.difficulty, query.fingerprint))
                bases[query.pk] = outcome.ratings[0].basis
            elif query.pk in sample:
                obstacles[query.pk] = outcome.obstacle
    return scored, bases, obstacles


def _apply(chunk: list[Scored], hard: set[int], bases: dict[int, str]) -> int:
    """Store the difficulties, drop the easy queries and bring back the rest. Counts the dropped."""
    ids = [entry.id for entry in chunk]
    overruled = Drop.objects.filter(query__in=ids, reason=Reason.EASY, overruled=True)
    spared = hard.intersection(ids).union(overruled.values_list("query", flat=True))
    queries = Query.objects.contenders().in_bulk(ids)
    drops, returning, easy = [], [], 0
    for entry in chunk:
        # It may have been merged or dropped by hand since it was scored.
        if (query := queries.get(entry.id)) is None:
            continue
        query.difficulty, query.difficulty_basis = entry.difficulty, bases[entry.id]
        query.stage = Stage.SCORED if query.stage in UNROUTED else query.stage
        query.save(update_fields=["difficulty", "difficulty_basis", "stage"])
        is_easy = not (query.touched or entry.id in spared)
        easy += is_easy
        if is_easy and not query.dropped:
            drops.append(Drop(query=query, reason=Reason.EASY, score=entry.difficulty))
        elif query.dropped and not is_easy:
            returning.append(query.pk)
    apply_drops(drops)
    undo_drops(returning)
    return easy


def _mark_unscored(ids: list[int]) -> None:
    # A query that is with the annotators stays with them.
    queries = Query.objects.contenders().filter(pk__in=ids, stage__in=UNROUTED)
    undo_drops(list(queries.filter(dropped=Reason.EASY).values_list("pk", flat=True)))
    queries.update(stage=Stage.UNSCORED, difficulty=None, difficulty_basis="")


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
