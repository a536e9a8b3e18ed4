"""Who may take which task, as filters on `Task`."""

from django.db.models import Q
from django.utils import timezone

from annotation.models import Review, TaskKind
from annotation.tasks.areas import matches_areas
from benchwright.access import Actor, require
from benchwright.models import Membership, Project, Role, User
from curation.models import Revision


def membership_of(actor: Actor, project: Project) -> Membership:
    """An administrator counts as a curator, and need not be a member."""
    user = actor.person
    member = project.memberships.filter(user=user).first()
    if member is None or member.role == Role.VIEWER:
        require(actor, project, Role.ANNOTATOR)
        member = Membership(project=project, user=user)
    member.role = Role.CURATOR if actor.is_admin else member.role
    return member


def own_work(user_id: int) -> Q:
    """Tasks that would have them verify or adjudicate a query whose text they worked on."""
    wrote = Revision.objects.filter(author=user_id, labels_only=False)
    return ~Q(kind=TaskKind.WRITE) & Q(query__in=wrote.values("query"))


def judged_already(user_id: int) -> Q:
    """Tasks on a revision that they have verified, or on which their word was withdrawn."""
    judged = Review.objects.filter(
        Q(task__kind=TaskKind.VERIFY) | Q(withdrawn=True), reviewer=user_id
    )
    withdrawn = Review.objects.filter(withdrawn=True, reviewer=user_id)
    verify = Q(kind=TaskKind.VERIFY, query__revision__in=judged.values("revision"))
    return verify | Q(kind=TaskKind.ADJUDICATE, query__revision__in=withdrawn.values("revision"))


def allowed(member: Membership) -> Q:
    """The tasks that they may do at all. Not even a curator's assignment overrides this."""
    barred = own_work(member.user_id) | judged_already(member.user_id)
    if member.role == Role.CURATOR:
        return ~barred
    return ~barred & ~Q(kind=TaskKind.ADJUDICATE)


def in_areas(member: Membership) -> Q:
    """Tasks in their areas and languages, tasks reserved for them, and all adjudications."""
    fits = matches_areas(member)
    if not fits:
        # They have no limits. An empty Q matches every task, but would vanish in an "or".
        return fits
    return fits | Q(holder=member.user_id) | Q(kind=TaskKind.ADJUDICATE)


def free_for(member: Membership) -> Q:
    """Tasks that nobody else holds."""
    unheld = Q(holder=None) | Q(lease_ends_at__lte=timezone.now())
    return unheld | Q(holder=member.user_id) | holder_has_left(member.project_id)


def holder_has_left(project_id: int) -> Q:
    """A viewer holds nothing; nor does someone who has left, or whose account is disabled."""
    members = Membership.objects.filter(project=project_id).exclude(role=Role.VIEWER).values("user")
    present = User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True)
    return ~Q(holder__in=present)
