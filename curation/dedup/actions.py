from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.models import Decision, Drop, Origin, Pair, Query, Reason, Stage
from curation.queries.drops import apply_drops


def dedup(actor: Actor, project: Project) -> Job:
    return start_job(actor, project, "dedup", {})


@transaction.atomic
def decide_pair(actor: Actor, pair: Pair, decision: Decision) -> Pair:
    require(actor, pair.project, Role.CURATOR)
    # While both queries are kept, a person may change their mind.
    standing = Pair.objects.filter(pk=pair.pk, query__dropped="", match__dropped="")
    if not standing.update(decision=decision, decided_by=actor.user):
        raise Conflict(_("One of this pair's queries is dropped; restore it first."))
    pair.refresh_from_db()
    if decision == Decision.SAME:
        kept, merged = sorted([pair.match, pair.query], key=_worth, reverse=True)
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


def _worth(query: Query) -> tuple[bool, ...]:
    """People's work outranks the order in which the two arrived."""
    written = query.current.reference_origin == Origin.PERSON
    return query.stage == Stage.VERIFIED, written, bool(query.current.reference), query.touched
