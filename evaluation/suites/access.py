"""Who may see and change a suite. It shows its projects' scores, so their memberships decide."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, role_in, visible_projects
from benchwright.errors import Forbidden, NotFound
from benchwright.models import Membership, Project, Role
from evaluation.models import Edition, Part, Suite
from exports.models import Release


def visible_suites(actor: Actor) -> QuerySet[Suite]:
    """To its owner, and to members of all the projects that it or one of its editions has."""
    if actor.is_admin:
        return Suite.objects.all()
    releases = Part.objects.filter(suite=OuterRef("pk"), release__isnull=False)
    hidden = releases.exclude(release__project__in=visible_projects(actor))
    sees_all_parts = Q(Exists(releases)) & ~Q(Exists(hidden))
    editions = Edition.objects.filter(releases__isnull=False).exclude(
        releases__in=_hidden_releases(actor)
    )
    sees_an_edition = Q(pk__in=editions.values("suite"))
    return Suite.objects.filter(Q(owner=actor.user) | sees_all_parts | sees_an_edition)


def find_suite(actor: Actor, slug: str) -> Suite:
    suite = visible_suites(actor).filter(slug=slug).first()
    if suite is None:
        raise NotFound(_("There is no suite “%(slug)s”.") % {"slug": slug})
    return suite


def visible_parts(actor: Actor, suite: Suite) -> QuerySet[Part]:
    """The others are not even counted, as a non-member must not learn that a project exists."""
    return suite.parts.filter(Q(release=None) | Q(release__project__in=visible_projects(actor)))


def visible_editions(actor: Actor, suite: Suite) -> QuerySet[Edition]:
    """An edition may hold a project that has since left the suite."""
    return suite.editions.exclude(releases__in=_hidden_releases(actor))


def find_edition(actor: Actor, suite: Suite, version: str) -> Edition:
    edition = visible_editions(actor, suite).filter(version=version).first()
    if edition is None:
        raise NotFound(_("This suite has no edition “%(version)s”.") % {"version": version})
    return edition


def may_create(actor: Actor) -> bool:
    return actor.is_admin or Membership.objects.filter(user=actor.user, role=Role.CURATOR).exists()


def require_may_create(actor: Actor) -> None:
    if not may_create(actor):
        raise Forbidden(_("Only a curator can create a suite."))


def may_change(actor: Actor, suite: Suite) -> bool:
    if actor.is_admin or suite.owner == actor.user:
        return True
    projects = Project.objects.filter(pk__in=suite.parts.values("release__project"))
    return bool(projects) and all(role_in(actor, each) == Role.CURATOR for each in projects)


def require_may_change(actor: Actor, suite: Suite) -> None:
    if not may_change(actor, suite):
        raise Forbidden(_("Only its owner, or a curator of all its projects, can change a suite."))


def _hidden_releases(actor: Actor) -> QuerySet[Release]:
    return Release.objects.exclude(project__in=visible_projects(actor))
