from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, NotFound
from benchwright.models import Project, Role
from curation.models import Drop, Query, Reason
from curation.queries.drops import apply_drops, undo_drops


def find_query(project: Project, query_id: int) -> Query:
    query = project.queries.select_related("revision").filter(pk=query_id).first()
    if query is None:
        raise NotFound(_("This project has no query %(id)d.") % {"id": query_id})
    return query


@transaction.atomic
def drop_query(actor: Actor, query: Query, note: str = "") -> Query:
    require(actor, query.project, Role.CURATOR)
    query.refresh_from_db()
    if query.dropped:
        raise Conflict(_("Query %(id)d is already dropped.") % {"id": query.pk})
    apply_drops(
        [Drop(query=query, reason=Reason.MANUAL, note=note, by_machine=False, user=actor.user)]
    )
    audit(actor, query.project, "query.drop", query=query.pk)
    query.refresh_from_db()
    return query


@transaction.atomic
def restore_query(actor: Actor, query: Query) -> Query:
    """Undo the query's drop. No rerun drops it for that reason again."""
    require(actor, query.project, Role.CURATOR)
    query.refresh_from_db()
    if not query.dropped:
        raise Conflict(_("Query %(id)d is not dropped.") % {"id": query.pk})
    undo_drops([query.pk], overruled_by=actor)
    audit(actor, query.project, "query.restore", query=query.pk, reason=query.dropped)
    query.refresh_from_db()
    return query
