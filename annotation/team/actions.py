"""Setting a member's role and areas, and inviting people with a link that joins the project."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import JoinLink
from annotation.tasks.areas import require_areas, require_languages
from benchwright.access import Actor, audit, require, role_in
from benchwright.accounts.actions import LINK_LIFETIME, hash_secret, new_account, set_password
from benchwright.database.locks import lock_project, lock_site
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import EntryPoint, Membership, Project, Role, User
from benchwright.projects.actions import set_role


@dataclass(frozen=True)
class NewJoinLink:
    link: JoinLink
    # Shown once: only its hash is stored.
    path: str


@transaction.atomic
def set_member(
    actor: Actor,
    project: Project,
    user: User,
    role: Role | None = None,
    areas: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
) -> Membership:
    """What is not given stays as it is. A new member is an annotator for any task."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    member = project.memberships.filter(user=user).first()
    if member is None or role not in (None, member.role):
        member = set_role(actor, project, user, role or Role.ANNOTATOR)
    if areas is not None or languages is not None:
        require_areas(project, set(areas or []) - set(member.areas))
        require_languages(languages or [])
        if areas is not None:
            member.areas = list(dict.fromkeys(areas))
        if languages is not None:
            member.languages = list(dict.fromkeys(languages))
        member.save(update_fields=["areas", "languages"])
        audit(actor, project, "member.set_areas", user=user.pk)
    return member


@transaction.atomic
def add_member(actor: Actor, project: Project, user: User, role: Role) -> Membership:
    """Unlike `set_member`, this never changes the role of someone who has one."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    member = project.memberships.filter(user=user).first()
    if member:
        message = _("%(name)s is a member already (%(role)s). To change that, choose their name.")
        raise Conflict(message % {"name": user.username, "role": member.get_role_display()})
    return set_role(actor, project, user, role)


@transaction.atomic
def create_join_link(
    actor: Actor,
    project: Project,
    role: Role = Role.ANNOTATOR,
    areas: Sequence[str] = (),
    languages: Sequence[str] = (),
    note: str = "",
) -> NewJoinLink:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    require_areas(project, areas)
    require_languages(languages)
    if len(note) > 200:
        raise Refused(_("A note has at most 200 characters."))
    secret = secrets.token_urlsafe(32)
    link = project.join_links.create(
        sha256=hash_secret(secret),
        note=note,
        role=role,
        areas=list(areas),
        languages=list(languages),
        created_by=actor.user,
        expires_at=timezone.now() + LINK_LIFETIME,
    )
    audit(actor, project, "member.invite", invitation=link.pk, role=role)
    return NewJoinLink(link, reverse("join", args=[secret]))


def open_links(project: Project) -> QuerySet[JoinLink]:
    return project.join_links.filter(expires_at__gt=timezone.now())


@transaction.atomic
def revoke_link(actor: Actor, project: Project, link_id: int) -> None:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    deleted, _by_table = project.join_links.filter(pk=link_id).delete()
    if not deleted:
        raise NotFound(_("This invitation was used or has expired; ask for a new one."))
    audit(actor, project, "member.uninvite", invitation=link_id)


def find_link(secret: str) -> JoinLink:
    links = JoinLink.objects.filter(sha256=hash_secret(secret), expires_at__gt=timezone.now())
    link = links.first()
    if link is None or not _creator_is_still_curator(link):
        raise NotFound(_("This invitation was used or has expired; ask for a new one."))
    return link


@transaction.atomic
def join(secret: str, user: User) -> Project:
    project = find_link(secret).project
    lock_project(project)
    # Again, as someone else may have used it while this waited.
    link = find_link(secret)
    given = {name: getattr(link, name) for name in ("role", "areas", "languages")}
    _member, created = Membership.objects.get_or_create(project=project, user=user, defaults=given)
    if not created:
        raise Conflict(_("You are a member already, so the link is still good for someone else."))
    audit(Actor(user, EntryPoint.PAGE), project, "member.join", invitation=link.pk, role=link.role)
    link.delete()
    return project


@transaction.atomic
def sign_up(secret: str, name: str, password: str) -> User:
    lock_site()
    find_link(secret)
    user = new_account(name)
    actor = Actor(user, EntryPoint.PAGE)
    audit(actor, None, "user.add", user=user.pk)
    set_password(actor, user, password)
    join(secret, user)
    return user


def _creator_is_still_curator(link: JoinLink) -> bool:
    """A curator who has left must not let anyone in with a link made beforehand."""
    creator = Actor(link.created_by, EntryPoint.PAGE)
    active = creator.user is None or creator.user.is_active
    return active and role_in(creator, link.project) == Role.CURATOR
