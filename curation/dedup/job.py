from functools import partial
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.database.bulk import among, insert
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Project
from curation import vectors
from curation.dedup.overlaps import flag_overlaps
from curation.dedup.planning import Plan, Step, make_plan
from curation.dedup.pool import PoolQuery, decided_pairs, read_pool
from curation.models import DedupRules, Drop, Pair, Query, Reason, Revision
from curation.models.queries import NOT_DISTINCT, TURNED_DOWN
from curation.queries.drops import apply_drops, undo_drops
from curation.queries.inheritance import inherit_labels, inherit_references
from curation.sources.uploads import release_uploads

if TYPE_CHECKING:
    from curation.dedup.comparing import Method


_QUERIES_AT_ONCE = 10_000


def save(project: Project, plan: Plan, *, fast: bool) -> list[Drop]:
    entries = {owner.id: owner for owner, _steps in plan}
    entries.update(
        (entry.id, entry) for _owner, steps in plan for step in steps for entry in step[:2]
    )
    # Read inside the transaction: people have gone on working since the queries were compared.
    standing = _standing(entries)
    decided = decided_pairs(project)
    done: list[int] = []
    steps: list[Step] = []
    for owner, own in plan:
        valid = [step for step in own if step.query.id in standing and step.match.id in standing]
        steps += valid
        # One whose match has changed is left for the next run.
        if owner.id in standing and len(valid) == len(own):
            done.append(owner.id)
    drops = []
    pairs = []
    for query, match, score, merge, exact in steps:
        if decided and frozenset((query.id, match.id)) in decided:
            continue
        touched, dropped = standing[query.id]
        if merge and not touched and dropped not in TURNED_DOWN:
            reason = Reason.DUPLICATE if exact else Reason.PARAPHRASE
            drops.append(Drop(query_id=query.id, reason=reason, match_id=match.id, score=score))
        else:
            pairs.append((query.id, match.id, score))
    # A copy that was dropped as easy must leave the pool that `difficulty` takes its share of.
    undo_drops([drop.query_id for drop in drops if standing[drop.query_id][1]])
    copies = [drop for drop in drops if drop.reason == Reason.DUPLICATE]
    apply_drops(copies)
    inherit_references(
        [drop.query_id for drop in copies if not entries[drop.query_id].lacks_reference]
    )
    apply_drops([drop for drop in drops if drop.reason == Reason.PARAPHRASE])
    inherit_labels([drop.query_id for drop in drops if entries[drop.query_id].label == 0])
    insert(Pair, ["query", "match", "score"], pairs, project_id=project.pk)
    Query.objects.filter(pk__in=among(done)).update(compared=True, skimmed=fast)
    return drops


def _standing(entries: dict[int, PoolQuery]) -> dict[int, tuple[bool, str]]:
    """Whether it is touched and why it is dropped, for each query that is as it was compared."""
    standing = {}
    rows = Query.objects.filter(pk__in=among([*entries])).order_by()
    for pk, revision, touched, dropped in rows.values_list("pk", "revision", "touched", "dropped"):
        same = revision == entries[pk].revision or (
            Revision.objects.get(pk=revision).question == entries[pk].text
        )
        if same and dropped not in NOT_DISTINCT:
            standing[pk] = touched, dropped
    return standing


def work(lease: Lease) -> dict[str, Any]:
    """Compare the queries that are new since the last run. What people decided stands."""
    project = lease.project
    fast = lease.options.get("fast", False)
    counts = lease.job.checkpoint
    counts.update({"exact": 0, "paraphrases": 0, **counts})
    lease.begin("copies")
    plan = make_plan(read_pool(project, fast=fast), partial(_method, lease))
    lease.begin("saving", total=len(plan))
    with lease.commit():
        # The plan asks these afresh.
        new = among([entry.id for entry, _steps in plan])
        project.pairs.filter(Q(query__in=new) | Q(match__in=new), decision="").delete()
    for part in chunked(plan, _QUERIES_AT_ONCE):
        with lease.commit(advance=len(part)):
            for drop in save(project, part, fast=fast):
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


def _method(lease: Lease, store: bool = True) -> "Method":
    from curation.dedup import likelihood
    from curation.dedup.comparing import Method

    encoder = vectors.load_encoder(lease)
    fast = lease.options.get("fast", False)
    translations = DedupRules.of(lease.project).merge_translations
    if not likelihood.is_fitted_to(encoder.table.fingerprint):
        lease.warn(
            f"Dedup is not tuned for {settings.EMBEDDING_MODEL}, so it merges only queries that "
            "have the same words."
        )
    if fast and translations:
        lease.warn("A fast run cannot find translations; a full run will.")
    embed = None if fast else partial(vectors.embed, lease, store=store)
    return Method(encoder, embed, translations, report=lease.begin)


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
