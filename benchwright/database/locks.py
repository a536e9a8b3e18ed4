"""What a transaction must wait for. It takes one of these first, and holds it until it ends.

On SQLite they do nothing, as it has one writer at a time. A transaction that takes several does so
in the order of this file, so that no two can wait for each other.
"""

from enum import IntEnum

from django.db import connection

from benchwright.database import Lock, backend
from benchwright.models import Project, User


class Scope(IntEnum):
    """The first half of a lock's key. The second is an id."""

    PROJECT = 0x62770001
    SITE = 0x62770003
    CURATING = 0x62770004
    PERSON = 0x62770005
    QUERY = 0x62770006
    COUNTS = 0x62770007
    CALL_SLOTS = 0x62770008


def lock_site() -> None:
    """For what belongs to no project: accounts, models, suites and the list of projects."""
    _take(Lock(Scope.SITE, 0))


def lock_curating(project: Project) -> None:
    """Wait for the project's curators and stages, while its annotators go on.

    Enough to add rows, and to change those that annotators never write, such as sets.
    """
    _take(Lock(Scope.CURATING, project.pk))


def lock_project(project: Project) -> None:
    """Be the project's only writer. For whatever changes queries or tasks that it does not hold."""
    # In this order, so that no annotator queues behind it while it waits for a stage.
    _take(Lock(Scope.CURATING, project.pk), Lock(Scope.PROJECT, project.pk))


def lock_annotating(project: Project, person: User, query_id: int | None = None) -> None:
    """For one person's work on one query. People who work on other queries go on."""
    locks = [Lock(Scope.PROJECT, project.pk, shared=True), Lock(Scope.PERSON, person.pk)]
    if query_id:
        locks.append(Lock(Scope.QUERY, query_id))
    _take(*locks)


def lock_counts(project_id: int) -> None:
    """Before an annotator moves a query to another stage, which should be their last write.

    A move changes two rows of `Tally`, and opposite moves could each wait for the other's.
    """
    _take(Lock(Scope.COUNTS, project_id))


def lock_call_slots() -> None:
    _take(Lock(Scope.CALL_SLOTS, 0))


def _take(*locks: Lock) -> None:
    assert connection.in_atomic_block
    backend.take_locks(locks)
