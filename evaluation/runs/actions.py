from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from evaluation.models import Run
from exports.models import Release


@transaction.atomic
def hide_run(actor: Actor, project: Project, id: int, hidden: bool) -> Run:
    """Hide or restore a run. While it is hidden, the model's earlier run, if any, is shown."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    run = runs_of(project).filter(pk=id).first()
    if run is None:
        raise NotFound(_("This project has no run %(id)d.") % {"id": id})
    run.hidden = hidden
    run.save(update_fields=["hidden"])
    audit(actor, project, "run.hide" if hidden else "run.restore", run=run.pk)
    return run


def runs_of(project: Project) -> QuerySet[Run]:
    runs = Run.objects.filter(board__release__project=project).select_related("board__release")
    return runs.defer("board__release__header", "board__release__record")


def require_not_withdrawn(release: Release) -> None:
    if release.withdrawn_at:
        message = _("Version %(version)s is withdrawn, so nothing more is scored on it.")
        raise Conflict(message % {"version": release.version})


def require_split(release: Release, split: str) -> None:
    if not release.items.filter(split=split).exists():
        message = _("Version %(version)s has no items in the split “%(split)s”.")
        raise Refused(message % {"version": release.version, "split": split})


def active_versions(project: Project) -> list[str]:
    """The versions that are not withdrawn."""
    return list(project.releases.filter(withdrawn_at=None).values_list("version", flat=True))
