"""`route`: making a task of each query that is ready for people."""

from dataclasses import dataclass
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from annotation.models import Task, TaskKind
from annotation.tasks.opening import first_kind, new_task, open_tasks
from benchwright.access import Actor
from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.options import Count, Switch
from benchwright.ui import navigation
from curation.models import Query, Stage
from curation.models.findings import ATTACHMENT_MISSING
from curation.models.queries import UNROUTED
from curation.queries.filters import LACKS_ATTACHMENT
from curation.queries.ordering import hardest_first


@dataclass(frozen=True, kw_only=True)
class RouteOptions:
    limit: Annotated[
        int | None,
        Count(
            _("At most"),
            hint=_("The hardest, taking the categories in turn. All if left empty."),
            help="the hardest this many, taking the categories in turn",
            rare=True,
        ),
    ] = None
    unscored: Annotated[
        bool,
        Switch(
            _("Also route queries that have no score"), help="also those with no score", rare=True
        ),
    ] = False


def uses_difficulty(project: Project) -> bool:
    """A project that never ran `difficulty` has chosen to do without the filter."""
    return project.jobs.filter(stage="difficulty").exists()


def routable(project: Project, unscored: bool = False) -> QuerySet[Query]:
    ready = project.queries.kept().filter(stage__in=_ready_stages(project, unscored))
    return ready.exclude(LACKS_ATTACHMENT)


def count_routable(project: Project, unscored: bool = False) -> int:
    stages = _ready_stages(project, unscored)
    return project.tallies.kept().filter(stage__in=stages).total() - _undecided(project, stages)


def _undecided(project: Project, stages: list[Stage]) -> int:
    """How many wait for a curator, since they had an attachment."""
    flags = project.findings.filter(name=ATTACHMENT_MISSING, dismissed_at=None)
    return flags.filter(query__dropped="", query__stage__in=stages).count()


def _ready_stages(project: Project, unscored: bool) -> list[Stage]:
    if unscored or not uses_difficulty(project):
        return UNROUTED
    return [Stage.SCORED]


def held_back(project: Project) -> int:
    """How many queries are not routed only because they have no score."""
    return count_routable(project, unscored=True) - count_routable(project)


def work(lease: Lease) -> dict[str, Any]:
    project = lease.project
    counts = lease.job.checkpoint
    counts.setdefault(TaskKind.WRITE.value, 0)
    counts.setdefault(TaskKind.VERIFY.value, 0)
    options = RouteOptions(**lease.options)
    count = 0 if options.unscored else held_back(project)
    if count:
        lease.warn(
            Notice(
                "Queries with no score were not routed: %(count)s. Score them, or ask for "
                "unscored ones too, as `route --unscored` does.",
                count=count,
            )
        )
    if undecided := _undecided(project, UNROUTED):
        lease.warn(
            Notice(
                "Queries that had an attachment were not routed: %(count)s. Drop each, or dismiss "
                "its flag attachment-missing if it can be answered as it is.",
                count=undecided,
            )
        )
    ids = hardest_first(routable(project, options.unscored))
    if options.limit is not None:
        ids = ids[: options.limit - sum(counts.values())]
    if ids and not uses_difficulty(project):
        lease.warn(Notice("Difficulty has not been run, so easy queries are routed too."))
    lease.begin("routing", total=len(ids))
    for chunk in chunked(ids):
        with lease.commit(advance=len(chunk)):
            queries = routable(project, options.unscored).filter(pk__in=chunk)
            tasks = [
                new_task(query, first_kind(query)) for query in queries.select_related("revision")
            ]
            open_tasks(tasks)
            for task in tasks:
                counts[task.kind] += 1
    return {"routed": sum(counts.values()), **counts}


class RouteStage(BaseStage[RouteOptions]):
    job = JobKind(
        "route",
        _("Route"),
        work,
        summary=_("Routed: %(routed)d (to write %(write)d, to verify %(verify)d)."),
        phases={"routing": _("Making tasks")},
    )
    help = "Make tasks for the annotators."
    options_class = RouteOptions
    api_path = "route/"
    page = Page("route/", "route", "annotation/route.html")
    tab = navigation.Tab(
        30,
        navigation.Section.HARD_QUESTIONS,
        _("Route"),
        "route",
        navigation.Count(_("Ready to route"), lambda project, _actor: count_routable(project)),
    )

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        return {
            "ready": count_routable(project),
            "held_back": held_back(project),
            "undecided": _undecided(project, UNROUTED),
            "filtered": uses_difficulty(project),
            "waiting": Task.objects.filter(project=project).waiting().count(),
        }
