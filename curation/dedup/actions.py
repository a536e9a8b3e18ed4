from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.models import Decision, Drop, Pair, Reason
from curation.queries.drops import apply_drops


def dedup(actor: Actor, project: Project) -> Job:
    return start_job(actor, project, "dedup", {})


@transaction.atomic
def decide_pair(actor: Actor, pair: Pair, decision: Decision) -> Pair:
    require(actor, pair.project, Role.CURATOR)
    pending = Pair.objects.pending().filter(pk=pair.pk)
    if not pending.update(decision=decision, decided_by=actor.user):
        raise Conflict(_("This pair is already decided, or one of its queries is dropped."))
    pair.refresh_from_db()
    if decision == Decision.SAME:
        # People's work outranks the order in which the two arrived.
        kept, merged = sorted([pair.match, pair.query], key=lambda query: not query.touched)
        drop = Drop(
            query=merged,
            reason=Reason.PARAPHRASE,
            match=kept,
            score=pair.score,
            by_machine=False,
            user=actor.user,
        )
        apply_drops([drop])
    audit(actor, pair.project, "pair.decide", pair=pair.pk, decision=decision)
    return pair
