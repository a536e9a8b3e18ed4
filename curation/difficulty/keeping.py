"""Applying a share to the scores that queries have. It calls no model."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import QuerySet

from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.models import Project
from benchwright.notices import Notice
from curation.difficulty.selection import Scored, choose
from curation.models import DifficultyRun, Drop, Query, Reason, Rule
from curation.models.queries import PASSED_OVER, UNROUTED
from curation.queries.drops import apply_drops, undo_drops


@dataclass(frozen=True)
class Selection:
    scored: list[Scored]
    kept: set[int]
    panels: int


def selection_for(project: Project, share: float, by: str) -> Selection:
    """The share is of all scored queries. Those that people worked on or restored are kept too."""
    rows = project.queries.contenders().exclude(difficulty=None)
    runs = {run.pk: (run.judge, *sorted(run.panel)) for run in project.difficulty_runs.all()}
    # One panel's scores say nothing against another's, so each has its own share.
    panels = defaultdict(list)
    for run, pk, category, difficulty, separation, fingerprint in rows.values_list(
        "difficulty_run", "pk", "revision__category", "difficulty", "separation", "fingerprint"
    ):
        panels[runs.get(run)].append(
            Scored(pk, category, difficulty or 0, separation or 0, fingerprint)
        )
    kept = {*rows.filter(touched=True).values_list("pk", flat=True), *_restored(rows)}
    kept.update(*(choose(scored, share, by) for scored in panels.values()))
    return Selection([query for scored in panels.values() for query in scored], kept, len(panels))


def apply_share(lease: Lease, run: DifficultyRun, only: Collection[int] | None) -> dict[str, int]:
    selection = selection_for(lease.project, run.keep, run.by)
    ids = [query.id for query in selection.scored if only is None or query.id in only]
    if selection.panels > 1:
        lease.warn(
            Notice("Some queries have another panel's or judge's scores, and are ranked apart.")
        )
    lease.begin("selecting", total=len(ids))
    counts: Counter[str] = Counter()
    for chunk in chunked(ids):
        with lease.commit(advance=len(chunk)):
            counts += _drop_and_restore(chunk, selection.kept, run.by)
    if counts["withdrawn"]:
        lease.warn(
            Notice(
                "Routed tasks that nobody had opened, now dropped: %(count)s.",
                count=counts["withdrawn"],
            )
        )
    return {"kept": counts["kept"], "dropped": counts["dropped"]}


def _restored(queries: QuerySet[Query]) -> set[int]:
    drops = Drop.objects.filter(query__in=queries, reason__in=PASSED_OVER, overruled=True)
    return set(drops.values_list("query", flat=True))


def _drop_and_restore(ids: list[int], chosen: set[int], by: str) -> Counter[str]:
    # Read again: a query may since have been merged, dropped, restored, edited or opened.
    queries = Query.objects.contenders().filter(pk__in=ids).exclude(difficulty=None)
    restored = _restored(queries)
    hardest = by == Rule.HARDEST
    drop_reason = Reason.EASY if hardest else Reason.UNSEPARATING
    drops = []
    returning = []
    counts = Counter[str]()
    for query in queries:
        stays = query.pk in chosen or query.touched or query.pk in restored
        reason = "" if stays else drop_reason
        counts["kept" if stays else "dropped"] += 1
        if query.dropped and query.dropped != reason:
            returning.append(query.pk)
        if reason and query.dropped != reason:
            score = query.difficulty if hardest else query.separation
            drops.append(Drop(query=query, reason=reason, score=score))
            if not query.dropped and query.stage not in UNROUTED:
                counts["withdrawn"] += 1
    undo_drops(returning)
    apply_drops(drops)
    return counts
