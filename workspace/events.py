"""All that has happened to a query, in order."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Model

from annotation.models import Review, Skip
from annotation.revisions.history import RevisionChanges, versions_of
from curation.models import Query


@dataclass(frozen=True)
class Event:
    at: datetime
    kind: str
    row: Model | RevisionChanges


def events_of(query: Query) -> list[Event]:
    drops = query.drops.select_related("user", "undone_by")
    reviews = Review.objects.filter(task__query=query).select_related("reviewer", "revision")
    items = query.release_items.select_related("release", "revision")
    skips = Skip.objects.filter(task__query=query, task__control=None).select_related("user")
    findings = query.findings.select_related("dismissed_by")
    events = [
        *(Event(each.revision.created_at, "revision", each) for each in versions_of(query)),
        *(Event(row.created_at, "skip", row) for row in skips),
        *(Event(row.dismissed_at, "dismissal", row) for row in findings if row.dismissed_at),
        *(Event(row.created_at, "drop", row) for row in drops),
        *(Event(row.undone_at, "undo", row) for row in drops if row.undone_at),
        *(Event(row.created_at, "task", row) for row in query.tasks.all()[:1]),
        *(Event(row.created_at, "review", row) for row in reviews),
        *(Event(row.release.created_at, "release", row) for row in items),
    ]
    return sorted(events, key=lambda event: event.at)
