from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from curation.models import Drop, Query, Reason
from curation.queries.drops import apply_drops, undo_drops
from curation.queries.inheritance import undo_inheritance

MAX_IDS = 10_000

# The audit trail names this many. Each drop's own row says who made or undid it.
_AUDITED_IDS = 50


def find_query(project: Project, query_id: int) -> Query:
    query = project.queries.select_related("revision").filter(pk=query_id).first()
    if query is None:
        raise NotFound(_("This project has no query %(id)d.") % {"id": query_id})
    return query


def find_queries(project: Project, ids: Collection[int]) -> QuerySet[Query]:
    if not 0 < len(ids) <= MAX_IDS:
        raise Refused(_("Choose from 1 to %(most)d queries.") % {"most": MAX_IDS})
    queries = project.queries.filter(pk__in=ids)
    if missing := set(ids).difference(queries.values_list("pk", flat=True)):
        raise NotFound(_("This project has no query %(id)d.") % {"id": min(missing)})
    return queries


@transaction.atomic
def drop_queries(actor: Actor, project: Project, queries: QuerySet[Query], note: str = "") -> int:
    """Drop those of the queries that are kept, and count them."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    ids = list(queries.filter(project=project, dropped="").values_list("pk", flat=True))
    if not ids:
        raise Conflict(_("Nothing to drop: it is dropped already."))
    by_hand = {"reason": Reason.MANUAL, "note": note, "by_machine": False, "user": actor.user}
    apply_drops([Drop(query_id=pk, **by_hand) for pk in ids])
    _audit(actor, project, "query.drop", ids)
    return len(ids)


@transaction.atomic
def restore_queries(actor: Actor, project: Project, queries: QuerySet[Query]) -> int:
    """Undo the queries' drops, and count them. No rerun drops them for that reason again."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    dropped = queries.filter(project=project).exclude(dropped__in=["", Reason.ERASED])
    ids = list(dropped.values_list("pk", flat=True))
    if not ids:
        raise Conflict(_("Nothing to restore: it is not dropped, or is erased."))
    undo_inheritance(ids)
    undo_drops(ids, overruled_by=actor)
    _audit(actor, project, "query.restore", ids)
    return len(ids)


def drop_query(actor: Actor, query: Query, note: str = "") -> Query:
    drop_queries(actor, query.project, Query.objects.filter(pk=query.pk), note)
    query.refresh_from_db()
    return query


def restore_query(actor: Actor, query: Query) -> Query:
    restore_queries(actor, query.project, Query.objects.filter(pk=query.pk))
    query.refresh_from_db()
    return query


def _audit(actor: Actor, project: Project, action: str, ids: list[int]) -> None:
    if len(ids) == 1:
        audit(actor, project, action, query=ids[0])
    else:
        audit(actor, project, action, count=len(ids), queries=ids[:_AUDITED_IDS])
