"""A curator marks controls, or has some proposed and approves them."""

import random
from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.controls.flaws import with_flaw
from annotation.models import Control, ControlState
from annotation.revisions.actions import find_revision, text_of
from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from curation.doubt.doubts import most_doubtful
from curation.models import Query, Stage
from curation.queries.actions import drop_query

MOST_AT_ONCE = 200
_MOST_LOOKED_AT = 5000


@transaction.atomic
def mark_control(
    actor: Actor, query: Query, flawed: bool, note: str = "", revision: int | None = None
) -> Control:
    """A query whose current text is marked as flawed is dropped, so that no set takes it."""
    lock_project(query.project)
    project = query.project
    require(actor, project, Role.CURATOR)
    query.refresh_from_db()
    marked = find_revision(query, revision) if revision else query.current
    if not marked.reference.strip():
        raise Refused(_("It has no reference to verify."))
    if flawed and not note.strip():
        raise Refused(_("Say what is wrong with the reference."))
    is_verified = query.stage == Stage.VERIFIED and not query.dropped and marked == query.current
    if not (flawed or is_verified):
        raise Conflict(_("Only a verified reference can be marked as right."))
    earlier = project.controls.filter(revision=marked, planted="")
    earlier.exclude(flawed=flawed).update(state=ControlState.RETIRED)
    control, _created = earlier.update_or_create(
        flawed=flawed,
        defaults={
            "project": project,
            "query": query,
            "revision": marked,
            "note": note.strip(),
            "state": ControlState.APPROVED,
            "approved_by": actor.user,
        },
    )
    if flawed and not query.dropped and text_of(marked) == text_of(query.current):
        drop_query(actor, query, note.strip())
    audit(actor, project, "control.mark", control=control.pk)
    return control


def propose_controls(actor: Actor, project: Project, count: int) -> list[Control]:
    """From verified items: half with a planted flaw, and half as they are."""
    require(actor, project, Role.CURATOR)
    if not 0 < count <= MOST_AT_ONCE:
        raise Refused(_("Ask for 1 to %(most)d controls.") % {"most": MOST_AT_ONCE})
    verified = project.queries.kept().filter(stage=Stage.VERIFIED)
    unused = verified.exclude(revision__in=project.controls.values("revision"))
    chance = random.Random()
    # One that anything speaks against is not known to be right.
    ids = sorted(set(unused.values_list("pk", flat=True)) - most_doubtful(project).keys())
    found: list[tuple[Query, str]] = []
    for chunk in chunked(chance.sample(ids, min(len(ids), _MOST_LOOKED_AT))):
        queries = list(Query.objects.filter(pk__in=chunk).select_related("revision"))
        chance.shuffle(queries)
        # The right ones are of the same sort, or a reference with no number would be a safe guess.
        planted = ((query, with_flaw(query.current.content, chance)) for query in queries)
        found += [(query, text) for query, text in planted if text]
        if len(found) >= count:
            break
    if not found:
        raise Refused(
            _("No verified item is left that is free of doubt, and has a number or a key.")
        )
    controls = [
        Control(
            project=project,
            query=query,
            revision=query.current,
            flawed=number % 2 == 0,
            planted=text if number % 2 == 0 else "",
            state=ControlState.PROPOSED,
        )
        for number, (query, text) in enumerate(found[:count])
    ]
    with transaction.atomic():
        lock_project(project)
        audit(actor, project, "control.propose", count=len(controls))
        return Control.objects.bulk_create(controls)


@transaction.atomic
def decide_controls(actor: Actor, project: Project, ids: Collection[int], approve: bool) -> int:
    """A retired one is no longer handed out, and the verdicts on it no longer count."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise Refused(_("Choose from 1 to %(most)d controls.") % {"most": MOST_AT_ONCE})
    controls = project.controls.filter(pk__in=ids)
    if missing := set(ids).difference(controls.values_list("pk", flat=True)):
        raise NotFound(_("This project has no control %(id)d.") % {"id": min(missing)})
    audit(actor, project, "control.approve" if approve else "control.retire", count=len(set(ids)))
    if approve:
        return controls.update(state=ControlState.APPROVED, approved_by=actor.user)
    return controls.update(state=ControlState.RETIRED)
