"""The backlog, and what each person has done."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from django.db.models import Count, Min, Q
from django.utils import timezone

from annotation.models import Policy, Review, Skip, Task, TaskKind, TaskState, Verdict
from annotation.tasks import eligibility
from annotation.team.agreement import Agreement, agreement_in
from benchwright.models import Project

WINDOW = timedelta(days=7)
# The pace of a few tasks, done in one sitting, says little about a week.
_FEWEST_TASKS = 5
_SHORTEST = timedelta(days=1)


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


@dataclass(frozen=True)
class Progress:
    backlog: dict[str, int]
    stranded: int
    # With the verdicts that are still to follow, if every reference is accepted.
    tasks_left: int
    tasks_a_day: float | None
    seconds_left: int | None
    people: list[MemberWork]
    agreement: Agreement


def stranded(project: Project) -> Q:
    """Of tasks: open, and no member may take it."""
    found = Q(state=TaskState.OPEN)
    for member in project.memberships.filter(user__is_active=True):
        found &= ~(eligibility.allowed(member) & eligibility.in_areas(member))
    return found


def progress_of(project: Project) -> Progress:
    waiting = Task.objects.filter(project=project).waiting().order_by()
    backlog = dict.fromkeys(TaskKind.values, 0) | dict(
        waiting.values_list("kind").annotate(Count("pk"))
    )
    verdicts = Review.objects.filter(task__project=project, task__kind=TaskKind.VERIFY)
    verdicts = verdicts.exclude(verdict=Verdict.UNANSWERABLE)
    ballots: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for revision, name, verdict in verdicts.values_list(
        "revision", "reviewer__username", "verdict"
    ):
        ballots[revision][name] = verdict
    seats = Policy.of(project).verifiers
    verifying = waiting.filter(kind=TaskKind.VERIFY).values_list("query__revision", flat=True)
    left = backlog[TaskKind.WRITE] * (1 + seats) + backlog[TaskKind.ADJUDICATE]
    left += sum(max(1, seats - len(ballots.get(revision, ()))) for revision in verifying)
    pace = _pace(project, timezone.now())
    return Progress(
        backlog=backlog,
        stranded=waiting.filter(stranded(project)).count(),
        tasks_left=left,
        tasks_a_day=pace,
        seconds_left=round(left / pace * 86400) if pace else None,
        people=_people(project, ballots),
        agreement=agreement_in(list(ballots.values())),
    )


def _pace(project: Project, now: datetime) -> float | None:
    recent = project.tasks.filter(state=TaskState.DONE, finished_at__gt=now - WINDOW)
    found = recent.aggregate(count=Count("pk"), first=Min("finished_at"))
    if found["count"] < _FEWEST_TASKS:
        return None
    return float(found["count"] / (max(now - found["first"], _SHORTEST) / timedelta(days=1)))


def _people(project: Project, ballots: dict[int, dict[str, str]]) -> list[MemberWork]:
    since = timezone.now() - WINDOW
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seconds: defaultdict[str, list[float]] = defaultdict(list)
    done = project.tasks.filter(state=TaskState.DONE).exclude(review__verdict=Verdict.UNANSWERABLE)
    fields = ("holder__username", "kind", "written", "taken_at", "finished_at")
    for name, kind, written, taken_at, finished_at in done.values_list(*fields):
        counts[name].update({kind: 1, "last_week": int(finished_at > since)})
        seconds[name] += [(finished_at - taken_at).total_seconds()] if taken_at else []
        if ballot := ballots.get(written):
            counts[name].update(judged=1, accepted={*ballot.values()} == {Verdict.ACCEPT})
    for ballot in ballots.values():
        for name, verdict in ballot.items():
            counts[name]["accepts"] += verdict == Verdict.ACCEPT
    skips = Skip.objects.filter(task__project=project).order_by().values_list("user__username")
    skipped = dict(skips.annotate(Count("pk")))
    names = {*counts, *skipped, *project.memberships.values_list("user__username", flat=True)}
    return [
        _work(name, counts[name], skipped.get(name, 0), seconds[name]) for name in sorted(names)
    ]


def _work(name: str, count: Counter[str], skipped: int, seconds: list[float]) -> MemberWork:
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
    )
