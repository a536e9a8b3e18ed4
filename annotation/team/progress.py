"""The backlog, and what each person has done."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from django.db.models import Count, Min, Q
from django.utils import timezone

from annotation.controls.scores import ControlScore, scores_by_person
from annotation.models import Policy, Review, Skip, Task, TaskKind, TaskState, Verdict
from annotation.tasks import eligibility
from annotation.team.agreement import Agreement, Verdicts, agreement_in
from annotation.team.care import Pace, concerns_about, paces_in
from benchwright.models import Project, Role

WINDOW = timedelta(days=7)
# The pace of a few tasks, done in one sitting, says little about a week.
_FEWEST_TASKS = 5
_SHORTEST_PERIOD = timedelta(days=1)


@dataclass(frozen=True)
class MemberWork:
    name: str
    written: int
    verified: int
    adjudicated: int
    skipped: int
    last_week: int
    median_seconds: int | None
    # Of their references that have been judged: the share that no verifier objected to.
    judged: int
    acceptance: float | None
    # Of their own verdicts: the share that accept.
    accepts: float | None
    controls: ControlScore
    pace: Pace
    # Reasons not to trust their verdicts.
    concerns: list[str]


@dataclass(frozen=True)
class Progress:
    backlog: dict[str, int]
    # Open tasks that no member may take.
    stranded: int
    # With the verdicts that are still to follow, if every reference is accepted.
    tasks_left: int
    tasks_a_day: float | None
    seconds_left: int | None
    people: list[MemberWork]
    agreement: Agreement


def stranded(project: Project) -> Q:
    """A filter for the open tasks that no member may take."""
    found = Q(state=TaskState.OPEN)
    for member in project.memberships.filter(user__is_active=True).exclude(role=Role.VIEWER):
        found &= ~(eligibility.allowed(member) & eligibility.in_areas(member))
    return found


def progress_of(project: Project) -> Progress:
    waiting = Task.objects.filter(project=project).waiting().order_by()
    backlog = dict.fromkeys(TaskKind.values, 0)
    backlog.update(waiting.values_list("kind").annotate(Count("pk")))
    verdicts = _verdicts_by_revision(project)
    verifiers = Policy.of(project).verifiers
    verifying = waiting.filter(kind=TaskKind.VERIFY).values_list("query__revision", flat=True)
    left = backlog[TaskKind.WRITE] * (1 + verifiers) + backlog[TaskKind.ADJUDICATE]
    left += sum(max(1, verifiers - len(verdicts.get(revision, ()))) for revision in verifying)
    pace = _tasks_a_day(project, timezone.now())
    return Progress(
        backlog=backlog,
        stranded=waiting.filter(stranded(project)).count(),
        tasks_left=left,
        tasks_a_day=pace,
        seconds_left=round(left / pace * 86400) if pace else None,
        people=_people(project, verdicts),
        agreement=agreement_in(list(verdicts.values())),
    )


def _verdicts_by_revision(project: Project) -> Mapping[int, Verdicts]:
    reviews = Review.objects.filter(task__project=project, task__kind=TaskKind.VERIFY)
    reviews = reviews.exclude(verdict=Verdict.UNANSWERABLE)
    verdicts: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for revision, name, verdict in reviews.values_list("revision", "reviewer__username", "verdict"):
        verdicts[revision][name] = verdict
    return verdicts


def _tasks_a_day(project: Project, now: datetime) -> float | None:
    recent = project.tasks.filter(state=TaskState.DONE, finished_at__gt=now - WINDOW)
    found = recent.aggregate(count=Count("pk"), first=Min("finished_at"))
    if found["count"] < _FEWEST_TASKS:
        return None
    days = max(now - found["first"], _SHORTEST_PERIOD) / timedelta(days=1)
    return float(found["count"] / days)


def _people(project: Project, verdicts: Mapping[int, Verdicts]) -> list[MemberWork]:
    since = timezone.now() - WINDOW
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seconds: defaultdict[str, list[float]] = defaultdict(list)
    done = project.tasks.filter(state=TaskState.DONE).exclude(review__verdict=Verdict.UNANSWERABLE)
    fields = ("holder__username", "kind", "written", "taken_at", "finished_at")
    for name, kind, written, taken_at, finished_at in done.values_list(*fields):
        counts[name][kind] += 1
        if finished_at > since:
            counts[name]["last_week"] += 1
        if taken_at:
            seconds[name].append((finished_at - taken_at).total_seconds())
        if written in verdicts:
            counts[name]["judged"] += 1
            if set(verdicts[written].values()) == {Verdict.ACCEPT}:
                counts[name]["accepted"] += 1
    for given in verdicts.values():
        for name, verdict in given.items():
            counts[name]["accepts"] += int(verdict == Verdict.ACCEPT)
    skips = Skip.objects.filter(task__project=project).order_by().values_list("user__username")
    skipped = dict(skips.annotate(Count("pk")))
    names = {
        *counts,
        *skipped,
        *project.memberships.exclude(role=Role.VIEWER).values_list("user__username", flat=True),
    }
    scores = scores_by_person(project.pk)
    paces = paces_in(project)
    return [
        _member_work(
            name, counts[name], skipped.get(name, 0), seconds[name], scores[name], paces[name]
        )
        for name in sorted({*names, *scores})
    ]


def _member_work(
    name: str,
    count: Counter[str],
    skipped: int,
    seconds: list[float],
    score: ControlScore,
    pace: Pace,
) -> MemberWork:
    return MemberWork(
        name=name,
        written=count[TaskKind.WRITE],
        verified=count[TaskKind.VERIFY],
        adjudicated=count[TaskKind.ADJUDICATE],
        skipped=skipped,
        last_week=count["last_week"],
        median_seconds=round(median(seconds)) if seconds else None,
        judged=count["judged"],
        acceptance=count["accepted"] / count["judged"] if count["judged"] else None,
        accepts=count["accepts"] / count[TaskKind.VERIFY] if count[TaskKind.VERIFY] else None,
        controls=score,
        pace=pace,
        concerns=concerns_about(name, score, pace),
    )
