"""Writing a part of dedup's plan. The caller holds the transaction."""

from benchwright.bulk import among, insert
from benchwright.models import Project
from curation.dedup.inheritance import inherit_labels, inherit_references
from curation.dedup.planning import Plan, Step
from curation.dedup.pool import Entry, decided_pairs
from curation.models import Drop, Pair, Query, Reason, Revision
from curation.models.queries import NOT_DISTINCT, TURNED_DOWN
from curation.queries.drops import apply_drops, undo_drops


def save(project: Project, plan: Plan, *, fast: bool) -> list[Drop]:
    entries = {owner.id: owner for owner, _steps in plan}
    entries.update(
        (entry.id, entry) for _owner, steps in plan for step in steps for entry in step[:2]
    )
    # Read inside the transaction: people have gone on working since the queries were compared.
    standing, decided = _standing(entries), decided_pairs(project)
    done: list[int] = []
    steps: list[Step] = []
    for owner, own in plan:
        valid = [step for step in own if step.query.id in standing and step.match.id in standing]
        steps += valid
        # One whose match has changed is left for the next run.
        if owner.id in standing and len(valid) == len(own):
            done.append(owner.id)
    drops, pairs = [], []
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


def _standing(entries: dict[int, Entry]) -> dict[int, tuple[bool, str]]:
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
