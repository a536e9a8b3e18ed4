from collections.abc import Sequence

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils.translation import gettext as _

from annotation.models import TaskKind, TaskState
from annotation.tasks.comments import add_comment
from annotation.tasks.opening import new_task, open_tasks
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from curation.models import Query
from exports.errata.mending import status_of
from exports.formats.item import QuestionId, as_id
from exports.models import Erratum, Release, ReleaseItem


@transaction.atomic
def open_erratum(actor: Actor, release: Release, question_id: str, text: str) -> Erratum:
    """Have the item's query written and verified again. The text is posted as a comment on it."""
    lock_project(release.project)
    require(actor, release.project, Role.CURATOR)
    item = release.items.filter(question_id=question_id).select_related("query__revision").first()
    if item is None:
        message = _("Version %(version)s has no item “%(id)s”.")
        message %= {"version": release.version, "id": question_id}
        number = as_id(question_id.lstrip("#"))
        # The user may have given the query's id in place of the item's.
        meant = release.items.filter(query=number).first() if isinstance(number, int) else None
        if meant:
            hint = _("Query %(query)d is its item %(id)s.")
            message += " " + hint % {"query": number, "id": meant.question_id}
        raise NotFound(message)
    text = text.strip()
    if not text:
        raise Refused(_("Say what is wrong with the item."))
    query = item.query
    if query.dropped:
        message = _("Its query, %(id)d, is dropped, and will be in no later version.")
        raise Conflict(message % {"id": query.pk})
    erratum, created = item.errata.get_or_create(
        text=text, revision=query.current, defaults={"user": actor.user}
    )
    if created:
        add_comment(actor, query, _note(erratum))
        # A task that is already open shows the comment, so no second one is needed.
        if not query.tasks.filter(state=TaskState.OPEN).exists():
            _open_task(query)
        audit(actor, release.project, "erratum.open", release=release.pk, query=query.pk)
    return erratum


def errata_of(project: Project, building: Release | None = None) -> QuerySet[Erratum]:
    """With the related rows that `status_of` reads, so that a list takes few queries.

    A release that is being built counts only if it is given.
    """
    counts = Q(release__is_published=True) | Q(release=building)
    items = ReleaseItem.with_unfinished.filter(counts).select_related("release")
    errata = Erratum.objects.filter(item__release__project=project)
    return errata.select_related("item__release", "item__query__revision", "user").prefetch_related(
        Prefetch("item__query__release_items", items),
        "item__query__revisions__reviews",
        "item__query__tasks",
    )


def mended_in(release: Release) -> list[QuestionId]:
    ids = [
        erratum.item.item.question_id
        for erratum in errata_of(release.project, release).order_by("pk")
        if status_of(erratum).mended_in == release.version
    ]
    return list(dict.fromkeys(ids))


def reopen_errata(query: Query, errata: Sequence[Erratum]) -> None:
    """Reopen them after `adopt` has replaced the query's text. The caller holds the transaction."""
    for erratum in errata:
        # The editor shows only the notes that are newer than the text.
        query.comments.create(author=erratum.user, text=_note(erratum))
    _open_task(query)


def _note(erratum: Erratum) -> str:
    version = erratum.item.release.version
    return _("Erratum in %(version)s: %(text)s") % {"version": version, "text": erratum.text}


def _open_task(query: Query) -> None:
    task = new_task(query, TaskKind.WRITE)
    task.priority += 1
    open_tasks([task])
    query.refresh_from_db()
