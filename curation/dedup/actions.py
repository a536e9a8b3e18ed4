from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict
from benchwright.models import Role
from curation.dedup.clusters import keep_priority, merge_by_hand
from curation.dedup.review import opinion_on
from curation.log_templates.stored import templates_of
from curation.models import Decision, Drop, Pair
from curation.queries.drops import undo_drops
from curation.queries.inheritance import undo_inheritance


@transaction.atomic
def decide_pair(actor: Actor, pair: Pair, decision: Decision) -> Pair:
    lock_project(pair.project)
    require(actor, pair.project, Role.CURATOR)
    # While both queries are kept, a person may change their mind.
    both_kept = Pair.objects.filter(pk=pair.pk, query__dropped="", match__dropped="")
    if not both_kept.update(
        decision=decision,
        decided_by=actor.user,
        decided_at=timezone.now(),
        guess=opinion_on(pair, templates_of(pair.project)).guess,
    ):
        raise Conflict(_("One of this pair's queries is dropped; restore it first."))
    pair.refresh_from_db()
    if decision == Decision.SAME:
        kept, merged = sorted([pair.match, pair.query], key=keep_priority, reverse=True)
        merge_by_hand(actor, [merged], kept, pair.score)
    audit(actor, pair.project, "pair.decide", pair=pair.pk, decision=decision)
    return pair


@transaction.atomic
def reopen_pair(actor: Actor, pair: Pair) -> Pair:
    """Take a decision back, with the merge that it made."""
    lock_project(pair.project)
    require(actor, pair.project, Role.CURATOR)
    decided = Pair.objects.filter(pk=pair.pk).exclude(decision="")
    if not decided.update(decision="", decided_by=None, decided_at=None, guess=""):
        raise Conflict(_("This pair has not been decided."))
    both = [pair.query_id, pair.match_id]
    merges = Drop.objects.filter(query__in=both, match__in=both, by_machine=False, undone_at=None)
    merged = list(merges.values_list("query", flat=True))
    undo_inheritance(merged)
    undo_drops(merged)
    audit(actor, pair.project, "pair.reopen", pair=pair.pk)
    pair.refresh_from_db()
    return pair
