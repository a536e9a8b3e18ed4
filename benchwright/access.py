"""Who is acting, what they may do, and the record of what they did."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.errors import Conflict, Forbidden, NotFound
from benchwright.models import AuditEvent, EntryPoint, Membership, Project, Role, User

# Reading, reporting, removing personal data, deciding who may read, and letting a job end.
_ALLOWED_WHEN_ARCHIVED = (
    *("project.", "member.", "suite.", "release.export", "release.questions", "release.withdraw"),
    *("judge.data", "query.view_original", "query.erase", "query.redact", "originals.purge"),
    *("job.done", "job.failed", "job.cancel"),
)


@dataclass(frozen=True)
class Actor:
    """Who is acting, and through which entry point. No user means the command line."""

    user: User | None
    entry_point: EntryPoint

    @property
    def is_admin(self) -> bool:
        return self.user is None or self.user.is_superuser

    @property
    def person(self) -> User:
        """The user, for actions that the command line cannot do in its own name."""
        if self.user is None:
            raise Forbidden(_("This must be done by a person with an account."))
        return self.user


COMMAND_LINE = Actor(None, EntryPoint.COMMAND)


def visible_projects(actor: Actor) -> QuerySet[Project]:
    if actor.is_admin:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=actor.user)


def find_project(actor: Actor, slug: str) -> Project:
    project = visible_projects(actor).filter(slug=slug).first()
    if project is None:
        raise NotFound(_("There is no project “%(slug)s”.") % {"slug": slug})
    return project


def role_in(actor: Actor, project: Project) -> Role | None:
    if actor.is_admin:
        return Role.CURATOR
    # Unordered, as the default order joins the accounts.
    memberships = Membership.objects.filter(project=project, user=actor.person).order_by()
    roles = memberships.values_list("role", flat=True)
    return Role(roles[0]) if roles else None


def require(actor: Actor, project: Project, role: Role) -> None:
    """Raise `NotFound` for a non-member, and `Forbidden` for a member who lacks the role."""
    held = role_in(actor, project)
    if held is None:
        # A non-member must not learn that the project exists.
        raise NotFound(_("Not found."))
    if role == Role.CURATOR and held != Role.CURATOR:
        raise Forbidden(_("Only a curator of this project can do that."))
    if not held.includes(role):
        raise Forbidden(_("A viewer can read only this project's cards and leaderboards."))


def require_admin(actor: Actor) -> None:
    if not actor.is_admin:
        raise Forbidden(_("Only an administrator can do that."))


def require_not_archived(project: Project) -> None:
    if project.archived_at:
        message = _("The project “%(slug)s” is archived; restore it to change it.")
        raise Conflict(message % {"slug": project.slug})


def audit(actor: Actor, project: Project | None, action: str, **details: object) -> None:
    """Add to the audit trail. Call it inside the action's transaction, with ids and counts only.

    This also keeps an archived project as it is. Only leases and autosaves do not come here.
    """
    if project and not action.startswith(_ALLOWED_WHEN_ARCHIVED):
        require_not_archived(project)
    AuditEvent.objects.create(
        project=project, user=actor.user, door=actor.entry_point, action=action, details=details
    )
