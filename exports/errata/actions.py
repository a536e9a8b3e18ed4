from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.comments.actions import add_comment
from annotation.models import TaskKind, TaskState
from annotation.tasks.opening import new_task, open_tasks
from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from exports.formats.item import QuestionId, as_id
from exports.models import Erratum, Release


@transaction.atomic
def open_erratum(actor: Actor, release: Release, question_id: str, text: str) -> Erratum:
    """Have the item's query written and verified again. The note opens its thread."""
    require(actor, release.project, Role.CURATOR)
    item = release.items.filter(question_id=question_id).select_related("query__revision").first()
    if item is None:
        message = _("Version %(version)s has no item “%(id)s”.")
        message %= {"version": release.version, "id": question_id}
        if isinstance(number := as_id(question_id.lstrip("#")), int) and (
            meant := release.items.filter(query=number).first()
        ):
            hint = _("Query %(query)d is its item %(id)s.")
            message += " " + hint % {"query": number, "id": meant.question_id}
        raise NotFound(message)
    if not (text := text.strip()):
        raise Refused(_("Say what is wrong with the item."))
    query = item.query
    if query.dropped:
        message = _("Its query, %(id)d, is dropped, and will be in no later version.")
        raise Conflict(message % {"id": query.pk})
    erratum, created = item.errata.get_or_create(
        text=text, revision=query.current, defaults={"user": actor.user}
    )
    if created:
        add_comment(
            actor,
            query,
            _("Erratum in %(version)s: %(text)s") % {"version": release.version, "text": text},
        )
        # Work that is under way goes on, with the note before it.
        if not query.tasks.filter(state=TaskState.OPEN).exists():
            task = new_task(query, TaskKind.WRITE)
            task.priority += 1
            open_tasks([task])
            query.refresh_from_db()
        audit(actor, release.project, "erratum.open", release=release.pk, query=query.pk)
    return erratum


def errata_of(project: Project) -> QuerySet[Erratum]:
    errata = Erratum.objects.filter(item__release__project=project)
    return errata.select_related(
        "item__release", "item__query__revision", "revision", "user"
    ).prefetch_related("item__query__release_items__release")


def mended_in(release: Release) -> list[QuestionId]:
    errata = (each for each in errata_of(release.project) if each.mended_in == release.version)
    return list(dict.fromkeys(erratum.item.item.question_id for erratum in errata))[::-1]
