"""The dedup job: plan the merges and reviews, save them, then check any outside files."""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.database.bulk import among, insert
from benchwright.database.locks import lock_curating
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Project
from benchwright.notices import Notice
from curation import vectors
from curation.dedup.overlaps import flag_overlaps
from curation.dedup.planning import PlannedQuery, Step, make_plan
from curation.dedup.pool import LabelRank, PoolQuery, decided_pairs, read_pool
from curation.log_templates.stored import find_templates
from curation.models import DedupRules, Drop, Pair, Query, Reason, Revision
from curation.models.queries import NOT_DISTINCT, TURNED_DOWN
from curation.queries.drops import apply_drops, undo_drops
from curation.queries.inheritance import inherit_labels, inherit_references
from curation.sources.uploads import release_uploads

if TYPE_CHECKING:
    from curation.dedup.comparing import Method


_QUERIES_AT_ONCE = 10_000
# With many more ids in one statement, PostgreSQL reads the whole table to find them.
_IDS_AT_ONCE = 2000


class _QueryState(NamedTuple):
    touched: bool
    # The reason for its drop, or empty.
    dropped: str


def work(lease: Lease) -> dict[str, Any]:
    """Compare the queries that are new since the last run. What people decided stands."""
    project = lease.project
    fast = lease.options.get("fast", False)
    counts = lease.job.checkpoint
    counts.update({"exact": 0, "paraphrases": 0, **counts})
    lease.begin("copies")
    templates = find_templates(lease)
    plan = make_plan(read_pool(project, fast=fast), templates, partial(_method, lease))
    lease.begin("saving", total=len(plan))
    _forget_reviews(lease, plan)
    for part in chunked(plan, _QUERIES_AT_ONCE):
        with lease.commit(advance=len(part)):
            for drop in _save(project, part, fast=fast):
                counts["exact" if drop.reason == Reason.DUPLICATE else "paraphrases"] += 1
    result = {
        **counts,
        "merged": counts["exact"] + counts["paraphrases"],
        "to_review": Pair.objects.filter(project=project).pending().count(),
    }
    if lease.options.get("files"):
        # The file's own texts are not the project's to keep, nor are their vectors.
        result["overlaps"] = flag_overlaps(lease, partial(_method, lease, store=False))
    return result


def _forget_reviews(lease: Lease, plan: list[PlannedQuery]) -> None:
    """The plan has all the pairs of its queries that still need a review."""
    undecided = lease.project.pairs.filter(decision="")
    for part in chunked(plan if undecided.exists() else [], _QUERIES_AT_ONCE):
        new = among([planned.query.id for planned in part])
        with lease.commit(lock=lock_curating):
            undecided.filter(Q(query__in=new) | Q(match__in=new)).delete()


def _method(lease: Lease, store: bool = True) -> "Method":
    from curation.dedup import likelihood
    from curation.dedup.comparing import Method

    encoder = vectors.load_encoder(lease)
    fast = lease.options.get("fast", False)
    translations = DedupRules.of(lease.project).merge_translations
    if not likelihood.is_fitted_to(encoder.table.fingerprint):
        lease.warn(
            Notice(
                "Dedup is not tuned for %(model)s, so it merges only queries that have the "
                "same words.",
                model=settings.EMBEDDING_MODEL,
            )
        )
    if fast and translations:
        lease.warn(Notice("A fast run cannot find translations; a full run will."))
    embed = None if fast else partial(vectors.embed, lease, store=store)
    return Method(encoder, embed, translations, report=lease.begin)


def _save(project: Project, plan: list[PlannedQuery], *, fast: bool) -> list[Drop]:
    """Carry out part of a plan, and return the merges that it made."""
    queries = {planned.query.id: planned.query for planned in plan}
    for planned in plan:
        for step in planned.steps:
            queries[step.query.id] = step.query
            queries[step.match.id] = step.match
    # Read inside the transaction: people have gone on working since the queries were compared.
    states = _current_states(queries)
    decided = decided_pairs(project)
    done: list[int] = []
    steps: list[Step] = []
    for query, planned_steps in plan:
        valid = [
            step for step in planned_steps if step.query.id in states and step.match.id in states
        ]
        steps += valid
        # One whose match has changed is left for the next run.
        if query.id in states and len(valid) == len(planned_steps):
            done.append(query.id)
    drops = []
    pairs = []
    for query, match, score, merge, exact in steps:
        if decided and frozenset((query.id, match.id)) in decided:
            continue
        state = states[query.id]
        if merge and not state.touched and state.dropped not in TURNED_DOWN:
            reason = Reason.DUPLICATE if exact else Reason.PARAPHRASE
            drops.append(Drop(query_id=query.id, reason=reason, match_id=match.id, score=score))
        else:
            pairs.append((query.id, match.id, score))
    merged = [drop.query_id for drop in drops]
    # A copy that was dropped as easy must leave the pool that `difficulty` takes its share of.
    undo_drops([pk for pk in merged if states[pk].dropped])
    copies = [drop for drop in drops if drop.reason == Reason.DUPLICATE]
    apply_drops(copies)
    inherit_references(
        [drop.query_id for drop in copies if not queries[drop.query_id].lacks_reference]
    )
    apply_drops([drop for drop in drops if drop.reason == Reason.PARAPHRASE])
    inherit_labels([pk for pk in merged if queries[pk].label_rank == LabelRank.PERSON])
    insert(Pair, ["query", "match", "score"], pairs, project_id=project.pk)
    for ids in chunked(sorted(done), _IDS_AT_ONCE):
        Query.objects.filter(pk__in=among(ids)).update(compared=True, skimmed=fast)
    return drops


def _current_states(queries: dict[int, PoolQuery]) -> dict[int, _QueryState]:
    """Leaves out a query whose question has changed, or that is no longer a distinct question."""
    states = {}
    stored = Query.objects.order_by().values_list("pk", "revision", "touched", "dropped")
    parts = (stored.filter(pk__in=among(ids)) for ids in chunked(sorted(queries), _IDS_AT_ONCE))
    for pk, revision, touched, dropped in chain.from_iterable(parts):
        unchanged = revision == queries[pk].revision or _ask_alike(revision, queries[pk].revision)
        if unchanged and dropped not in NOT_DISTINCT:
            states[pk] = _QueryState(touched, dropped)
    return states


def _ask_alike(one: int, other: int) -> bool:
    asked = Revision.objects.filter(pk__in=[one, other]).values_list("question", "stored_history")
    return len(set(asked)) == 1


KIND = JobKind(
    "dedup",
    _("Dedup"),
    work,
    summary=_(
        "Merged: %(merged)d (exact copies %(exact)d, paraphrases %(paraphrases)d). "
        "Pairs to review: %(to_review)d."
    ),
    after=release_uploads,
    phases={
        "copies": _("Finding copies"),
        **vectors.PHASES,
        "words": _("Reading the words"),
        "searching": _("Finding neighbours"),
        "comparing": _("Comparing"),
        "saving": _("Saving"),
        "reading": _("Reading %(subject)s"),
    },
    queue=Queue.EMBEDDING,
)
