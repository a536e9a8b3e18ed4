"""Applying a share to the scores that queries have. It calls no model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import fmean, pstdev

from django.db.models import Q, QuerySet

from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.models import Project
from benchwright.notices import Notice, sentences
from curation.difficulty.selection import Scored, Shortfall, choose, shortfalls
from curation.models import Basis, DifficultyRun, Drop, Query, Reason
from curation.models.queries import PASSED_OVER, UNROUTED
from curation.queries.drops import apply_drops, undo_drops

IS_SCORED = Q(difficulty__isnull=False) | Q(difficulty_basis=Basis.UNRANKED)

_REASONS = {Shortfall.EASY: Reason.EASY, Shortfall.UNSEPARATING: Reason.UNSEPARATING}
_NOTES = {
    Shortfall.TIED: Notice("It is tied with one that was kept."),
    Shortfall.SAMPLED: Notice("It has no one right answer, and was not in the sample."),
    Shortfall.OUTRANKED: Notice("It is not easy, but others of its category came first."),
}
_FEWEST_TO_COMPARE = 5
_SMALLEST_SPREAD = 0.05
_MOST_TIED = 0.75


@dataclass(frozen=True)
class Selection:
    scored: list[Scored]
    kept: set[int]
    left_out: dict[int, Shortfall]
    panels: int


def selection_for(project: Project, share: float, by: str) -> Selection:
    """The share is of all scored queries. Those that people worked on or restored are kept too."""
    rows = project.queries.contenders().filter(IS_SCORED)
    runs = {run.pk: run for run in project.difficulty_runs.all()}
    # One panel's scores say nothing against another's, so each has its own share. So has a file
    # that was scored alone.
    keys = {pk: (run.source, run.judge, *sorted(run.panel)) for pk, run in runs.items()}
    groups = defaultdict(list)
    for run, pk, category, difficulty, separation, fingerprint, answers in rows.values_list(
        *("difficulty_run", "pk", "revision__category", "difficulty", "separation"),
        *("fingerprint", "difficulty_answers"),
    ):
        is_ranked = difficulty is not None
        groups[keys.get(run)].append(
            Scored(pk, category, difficulty or 0, separation or 0, fingerprint, is_ranked, answers)
        )
    kept = {*rows.filter(touched=True).values_list("pk", flat=True), *_restored(rows)}
    left_out = {}
    for scored in groups.values():
        chosen = choose(scored, share, by)
        kept.update(chosen)
        left_out.update(shortfalls(scored, chosen, by))
    return Selection(
        scored=[query for scored in groups.values() for query in scored],
        kept=kept,
        left_out=left_out,
        panels=len({key and key[1:] for key in groups}),
    )


def apply_share(lease: Lease, run: DifficultyRun, only: Collection[int] | None) -> dict[str, int]:
    selection = selection_for(lease.project, run.keep, run.by)
    scored = [query for query in selection.scored if only is None or query.id in only]
    if selection.panels > 1 and not run.source:
        lease.warn(
            Notice("Some queries have another panel's or judge's scores, and are ranked apart.")
        )
    for warning in _weaknesses(scored, selection, run):
        lease.warn(warning)
    lease.begin("selecting", total=len(scored))
    counts: Counter[str] = Counter()
    for chunk in chunked(query.id for query in scored):
        with lease.commit(advance=len(chunk)):
            counts += _drop_and_restore(chunk, selection)
    if counts["withdrawn"]:
        lease.warn(
            Notice(
                "Routed tasks that nobody had opened, now dropped: %(count)s.",
                count=counts["withdrawn"],
            )
        )
    return {name: counts[name] for name in ("kept", "dropped", "surplus")}


def _weaknesses(scored: list[Scored], selection: Selection, run: DifficultyRun) -> Iterator[str]:
    if partial := sum(bool(query.answers) and query.id in selection.kept for query in scored):
        yield Notice(
            "Kept although only some of the panel answered them: %(count)s. A thrifty run with "
            "this share asks only for what is missing.",
            count=partial,
        )
    values = [query.difficulty for query in scored if query.is_ranked]
    if run.keep == 1 or len(values) < _FEWEST_TO_COMPARE:
        return
    ((commonest, tied),) = Counter(round(value, 2) for value in values).most_common(1)
    # Many easy questions do no harm, as long as enough others fill the share.
    is_cut_in_the_tie = any(
        query.id in selection.kept and query.is_ranked and round(query.difficulty, 2) == commonest
        for query in scored
    )
    if pstdev(values) < _SMALLEST_SPREAD or (tied > _MOST_TIED * len(values) and is_cut_in_the_tie):
        if fmean(values) > 0.7:
            advice = Notice("The panel fails nearly all: try stronger models, or check the judge.")
        elif fmean(values) < 0.3:
            advice = Notice("The panel passes nearly all: add a weaker model, or keep fewer.")
        else:
            advice = Notice("References, a model as judge or more members would tell them apart.")
        chance = Notice("The scores hardly differ, so chance decided much of what is kept.")
        yield sentences(chance, advice)


def _restored(queries: QuerySet[Query]) -> set[int]:
    drops = Drop.objects.filter(query__in=queries, reason__in=PASSED_OVER, overruled=True)
    return set(drops.values_list("query", flat=True))


def _drop_and_restore(ids: list[int], selection: Selection) -> Counter[str]:
    # Read again: a query may since have been merged, dropped, restored, edited or opened.
    queries = Query.objects.contenders().filter(IS_SCORED, pk__in=ids)
    restored = _restored(queries)
    standing = Drop.objects.filter(query__in=ids, undone_at=None)
    notes = dict(standing.values_list("query", "note"))
    drops = []
    returning = []
    counts = Counter[str]()
    for query in queries:
        stays = query.pk not in selection.left_out or query.touched or query.pk in restored
        drop = None if stays else _drop(query, selection.left_out[query.pk])
        counts["kept" if stays else "dropped"] += 1
        counts["surplus"] += bool(drop and drop.reason == Reason.SURPLUS)
        if drop and (drop.reason, drop.note) == (query.dropped, notes.get(query.pk)):
            continue
        if query.dropped:
            returning.append(query.pk)
        if drop:
            drops.append(drop)
            counts["withdrawn"] += not query.dropped and query.stage not in UNROUTED
    undo_drops(returning)
    apply_drops(drops)
    return counts


def _drop(query: Query, shortfall: Shortfall) -> Drop:
    notes = [_NOTES[shortfall]] if shortfall in _NOTES else []
    if query.difficulty_answers:
        notes.append(
            Notice("Answers that it was judged on: %(count)s.", count=query.difficulty_answers)
        )
    reason = _REASONS.get(shortfall, Reason.SURPLUS)
    score = query.separation if reason == Reason.UNSEPARATING else query.difficulty
    return Drop(query=query, reason=reason, score=score, note=sentences(*notes))
