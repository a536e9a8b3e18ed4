"""Undoing an import."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import CHUNK
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, Refused
from benchwright.jobs.actions import require_idle, start_job
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Job, Role
from curation.models import (
    Basis,
    Drop,
    Finding,
    Origin,
    Pair,
    Query,
    Rating,
    Revision,
    Source,
    SourceKind,
)
from curation.models.histories import delete_unused_histories
from curation.queries.drops import unmerge_from


@transaction.atomic
def undo_import(actor: Actor, source: Source) -> Job:
    """Delete the file's queries, as if it had not been read."""
    lock_project(source.project)
    require(actor, source.project, Role.CURATOR)
    if source.kind != SourceKind.QUERIES:
        raise Refused(str(_("Only a log can be undone; record a corrected file instead.")))
    if source.undone_at:
        raise Conflict(str(_("This import is already undone.")))
    require_idle(source.project, but="undo")
    _require_untouched(source.queries.all())
    return start_job(actor, source.project, "undo", {"source": source.pk})


def _require_untouched(queries: QuerySet[Query]) -> None:
    decided = Pair.objects.exclude(decision="")
    by_people = Drop.objects.filter(
        Q(by_machine=False, undone_at=None) | Q(by_machine=True, overruled=True)
    )
    dismissed = Finding.objects.filter(query__in=queries).exclude(dismissed_at=None)
    worked = queries.filter(
        Q(touched=True)
        | Q(pk__in=Rating.objects.filter(query__in=queries, basis=Basis.RECORDED).values("query"))
        | Q(pk__in=Revision.objects.filter(query__in=queries, origin=Origin.PERSON).values("query"))
        | Q(pk__in=by_people.filter(query__in=queries).values("query"))
        | Q(pk__in=decided.filter(query__in=queries).values("query"))
        | Q(pk__in=decided.filter(match__in=queries).values("match"))
        | Q(pk__in=dismissed.values("query"))
    )
    if first := worked.first():
        message = _(
            "People have worked on this file's rows, such as query %(id)d; drop the rows "
            "that you do not want."
        )
        raise Conflict(str(message) % {"id": first.pk})


def work(lease: Lease) -> dict[str, Any]:
    sources = Source.objects.filter(pk=lease.options["source"])
    source = sources.get()
    lease.begin("removing", subject=source.name, total=source.added, done=source.removed)
    while ids := list(source.queries.values_list("pk", flat=True)[:CHUNK]):
        with lease.commit(advance=len(ids)):
            queries = Query.objects.filter(pk__in=ids)
            _require_untouched(queries)
            unmerge_from(ids)
            Drop.objects.filter(match__in=ids).delete()
            queries.update(revision=None)
            queries.delete()
            sources.update(removed=F("removed") + len(ids))
    with lease.commit():
        source.rejections.all().delete()
        source.templates.all().delete()
        delete_unused_histories(lease.project)
        if sources.filter(undone_at=None).update(undone_at=timezone.now()):
            audit(lease.actor, lease.project, "source.undo", source=source.pk, queries=source.added)
    return {"removed": source.added}


KIND = JobKind(
    "undo",
    _("Undo an import"),
    work,
    summary=_("Queries removed: %(removed)d."),
    phases={"removing": _("Removing the rows of %(subject)s")},
)
