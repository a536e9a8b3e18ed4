from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotation.models import TaskKind
from annotation.tasks.opening import first_kind, new_task, open_tasks
from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from curation.models import Query, Stage
from curation.models.queries import UNROUTED
from curation.queries.ordering import hardest_first


def uses_difficulty(project: Project) -> bool:
    """A project that never ran `difficulty` has chosen to do without the filter."""
    return project.jobs.filter(stage="difficulty").exists()


def routable(project: Project, unscored: bool = False) -> QuerySet[Query]:
    return project.queries.kept().filter(stage__in=_ready_stages(project, unscored))


def count_routable(project: Project, unscored: bool = False) -> int:
    return project.tallies.kept().filter(stage__in=_ready_stages(project, unscored)).total()


def _ready_stages(project: Project, unscored: bool) -> list[Stage]:
    return UNROUTED if unscored or not uses_difficulty(project) else [Stage.SCORED]


def held_back(project: Project) -> int:
    """The queries that only their lack of a score keeps from being routed."""
    return count_routable(project, unscored=True) - count_routable(project)


def work(lease: Lease) -> dict[str, Any]:
    project, counts = lease.project, lease.job.checkpoint
    counts.update({TaskKind.WRITE.value: 0, TaskKind.VERIFY.value: 0, **counts})
    limit, unscored = lease.options.get("limit"), lease.options.get("unscored", False)
    if not unscored and (count := held_back(project)):
        lease.warn(
            f"Queries with no score were not routed: {count}. Score them, or ask for "
            f"unscored ones too, as `route --unscored` does."
        )
    ids = hardest_first(routable(project, unscored))
    ids = ids[: None if limit is None else limit - sum(counts.values())]
    if ids and not uses_difficulty(project):
        lease.warn("Difficulty has not been run, so easy queries are routed too.")
    lease.begin("routing", total=len(ids))
    for chunk in chunked(ids):
        with lease.commit(advance=len(chunk)):
            queries = routable(project, unscored).filter(pk__in=chunk).select_related("revision")
            tasks = [new_task(query, first_kind(query)) for query in queries]
            open_tasks(tasks)
            for task in tasks:
                counts[task.kind] += 1
    return {"routed": sum(counts.values()), **counts}


KIND = JobKind(
    "route",
    _("Route"),
    work,
    summary=_("Routed: %(routed)d (to write %(write)d, to verify %(verify)d)."),
    phases={"routing": _("Making tasks")},
)
