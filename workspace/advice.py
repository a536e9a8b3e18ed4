"""The one next thing to do."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.models import Task, TaskKind
from annotation.routing.route import count_routable, uses_difficulty
from annotation.tasks.feedback import tasks_sent_back
from annotation.tasks.queue import available_tasks
from benchwright.access import Actor, role_in
from benchwright.jobs.registry import incidental_stages
from benchwright.models import Project, Role
from curation.funnel import Funnel
from curation.models import Stage
from curation.models.queries import PASSED_OVER
from exports.sets.approval import ApprovalStatus
from exports.sets.recipe import verified_queries


@dataclass(frozen=True)
class Advice:
    text: str
    button: str = ""
    url: str = ""
    # The command that does the same.
    command: str = ""


def next_step(actor: Actor, project: Project, funnel: Funnel) -> Advice:
    if role_in(actor, project) != Role.CURATOR:
        idle = Advice(
            _(
                "No task is open to you now. New ones come when a curator routes more queries, "
                "or a colleague writes a reference."
            ),
            _("See why"),
            reverse("write", args=[project.slug]),
        )
        if tasks_sent_back(actor, project).exists():
            write = reverse("write", args=[project.slug])
            return Advice(_("Revise what was sent back to you."), _("Write"), write)
        return next(_tasks(actor, project, TaskKind.VERIFY, TaskKind.WRITE), idle)
    return next(_for_curator(actor, project, funnel))


def _for_curator(actor: Actor, project: Project, funnel: Funnel) -> Iterator[Advice]:
    """All that could be done, the most pressing first."""
    slug = project.slug
    stages = funnel.kept_by_stage

    def advise(text: str, button: str, page: str, command: str = "") -> Advice:
        return Advice(text, button, reverse(page, args=[slug]), command)

    if project.jobs.active().exclude(stage__in=incidental_stages()).exists():
        yield advise(_("A job is under way."), _("Jobs"), "jobs", f"job list {slug}")
    if not funnel.added:
        yield advise(
            _("Start with a log of real queries."),
            _("Upload a log"),
            "ingest",
            f"ingest {slug} FILE",
        )
    new = project.tallies.filter(stage=Stage.INGESTED)
    if new.filter(dropped__in=["", *PASSED_OVER], compared=False).total():
        yield advise(
            _("New queries have not been compared for copies."),
            _("Dedup"),
            "dedup",
            f"dedup {slug}",
        )
    if new.kept().filter(category="").total() and _can_classify(project):
        yield advise(
            _("Some queries have no category."), _("Classify"), "classify", f"classify {slug}"
        )
    measure_difficulty = advise(
        _("Have a panel of models find the hard questions."),
        _("Difficulty"),
        "difficulty",
        f"difficulty {slug} --models A,B,C",
    )
    if stages[Stage.INGESTED] and not uses_difficulty(project):
        yield measure_difficulty
    if count_routable(project):
        yield advise(
            _("Hard questions are ready for the annotators."), _("Route"), "route", f"route {slug}"
        )
    yield from _tasks(actor, project, TaskKind.ADJUDICATE)
    yield from _sets(project)
    waiting = Task.objects.filter(project=project).waiting().exists()
    make_set = advise(
        _("Verified questions are in no set yet."),
        _("Make a set"),
        "sets",
        f"set create {slug} NAME",
    )
    has_queries_in_no_set = (
        verified_queries(project).filter(sets=None, stage=Stage.VERIFIED).exists()
    )
    if has_queries_in_no_set and not waiting:
        yield make_set
    if waiting and project.memberships.exclude(role=Role.VIEWER).count() < 2:
        yield advise(
            _("Tasks are waiting, and writing and verifying take two people."),
            _("Add members"),
            "members",
            f"member invite {slug}",
        )
    yield from _tasks(actor, project, TaskKind.VERIFY, TaskKind.WRITE)
    if has_queries_in_no_set:
        yield make_set
    if waiting:
        yield advise(
            _("The open tasks need other people, as nobody verifies their own work."),
            _("See the tasks"),
            "tasks",
            f"task list {slug}",
        )
    if stages[Stage.INGESTED] or stages[Stage.UNSCORED]:
        yield measure_difficulty
    yield advise(
        _("Nothing is waiting. Another log starts the next round."),
        _("Upload a log"),
        "ingest",
        f"ingest {slug} FILE",
    )


def _can_classify(project: Project) -> bool:
    return (
        project.categories.filter(parent=None).count() > 1 or len(project.tallies.categories()) > 1
    )


def _tasks(actor: Actor, project: Project, *kinds: TaskKind) -> Iterator[Advice]:
    texts = {
        TaskKind.WRITE: _("Questions are waiting for a reference answer."),
        TaskKind.VERIFY: _("References are waiting to be verified."),
        TaskKind.ADJUDICATE: _("A disputed reference is waiting for a curator."),
    }
    if actor.user:
        tasks = available_tasks(actor, project)
    else:
        tasks = Task.objects.filter(project=project).waiting()
    for kind in kinds:
        if tasks.filter(kind=kind).exists():
            yield Advice(texts[kind], str(kind.label), reverse(kind.value, args=[project.slug]))


def _sets(project: Project) -> Iterator[Advice]:
    newest = project.sets.first()
    if newest is None or newest.releases.exists():
        return
    url = reverse("set", args=[project.slug, newest.pk])
    status = ApprovalStatus(newest)
    if status.approved:
        text = _("The set “%(name)s” is approved.") % {"name": newest.name}
        yield Advice(text, _("Cut a release"), url, f"release {project.slug} VERSION --set NAME")
    elif status.items and not status.objections and not _has_unverified_items(status):
        text = _("The set “%(name)s” is waiting for approval.") % {"name": newest.name}
        yield Advice(text, _("Review the set"), url, f"set approve {project.slug} NAME --as USER")


def _has_unverified_items(status: ApprovalStatus) -> bool:
    return any(entry.name == "unverified" for entry in status.blocking)
