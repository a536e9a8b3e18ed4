import re

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require, require_admin
from benchwright.database.locks import lock_project, lock_site
from benchwright.errors import Conflict, Refused
from benchwright.jobs.actions import cancel_job, require_idle
from benchwright.models import Membership, Project, Role, User


@transaction.atomic
def create_project(actor: Actor, slug: str, name: str = "") -> Project:
    lock_site()
    require_admin(actor)
    if not re.fullmatch(r"\w[\w-]{0,63}", slug):
        raise Refused(_("A project's short name has 1 to 64 letters, digits, - or _."))
    _require_title(name)
    project, created = Project.objects.get_or_create(slug=slug, defaults={"name": name or slug})
    if not created:
        raise Conflict(_("The project “%(slug)s” already exists.") % {"slug": slug})
    audit(actor, project, "project.create")
    return project


@transaction.atomic
def edit_project(
    actor: Actor, project: Project, *, name: str | None = None, archived: bool | None = None
) -> Project:
    """Rename, archive or restore it. Its short name stays, as links and scripts have it."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    if name is not None:
        _require_title(name)
        project.name = name.strip() or project.slug
        audit(actor, project, "project.rename")
    if archived is not None and archived != bool(project.archived_at):
        if archived:
            require_idle(project)
            # Those that the product queued by itself, which `require_idle` lets pass.
            for job in project.jobs.active():
                cancel_job(actor, job)
        project.archived_at = timezone.now() if archived else None
        audit(actor, project, "project.archive" if archived else "project.restore")
    project.save(update_fields=["name", "archived_at"])
    return project


def _require_title(name: str) -> None:
    if len(name) > 200:
        raise Refused(_("A project's title has at most 200 characters."))


@transaction.atomic
def set_role(actor: Actor, project: Project, user: User, role: Role) -> Membership:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    if role != Role.CURATOR:
        _require_another_curator(actor, project, user)
    membership, _created = Membership.objects.update_or_create(
        project=project, user=user, defaults={"role": role}
    )
    audit(actor, project, "member.set_role", user=user.pk, role=role)
    return membership


@transaction.atomic
def remove_member(actor: Actor, project: Project, user: User) -> None:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    _require_another_curator(actor, project, user)
    deleted, _rows = project.memberships.filter(user=user).delete()
    if deleted:
        audit(actor, project, "member.remove", user=user.pk)


def _require_another_curator(actor: Actor, project: Project, leaving: User) -> None:
    others = project.memberships.filter(role=Role.CURATOR, user__is_active=True).exclude(
        user=leaving
    )
    if not (actor.is_admin or others.exists()):
        raise Conflict(_("You are the only curator; give someone else the role first."))
