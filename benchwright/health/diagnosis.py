"""What is wrong with an installation, for `doctor` and the status page. It changes nothing."""

from collections.abc import Collection, Iterator
from typing import TypedDict

from django.conf import settings
from django.db import Error, connection
from django.utils.translation import gettext as _

from benchwright import __version__
from benchwright.access import Actor, require_admin
from benchwright.backups.actions import upgrade_backups
from benchwright.database.outages import explain
from benchwright.database.upgrading import data_location, is_set_up, pending_migrations
from benchwright.errors import Refused
from benchwright.jobs import machine
from benchwright.jobs.broker import broker_error
from benchwright.jobs.machine import OK, PROBLEM, WARNING, HealthCheck
from benchwright.jobs.registry import Queue
from benchwright.models import Job, Worker
from benchwright.models.notices import restored
from benchwright.notices import labelled


class CheckReport(TypedDict):
    name: str
    state: str
    message: str


class Diagnosis(TypedDict):
    ok: bool
    version: str
    # The checks. The API publishes them under this key.
    signs: list[CheckReport]


def diagnose(actor: Actor) -> Diagnosis:
    require_admin(actor)
    # The sandbox is checked even if workers run elsewhere, as the editor runs tests here.
    checks = list(_database_checks())
    local = [*machine.disk_checks(), machine.sandbox_check()]
    if all(check.state == OK for check in checks):
        workers = list(Worker.objects.alive())
        unserved = [queue for queue in Queue if not any(queue in each.queues for each in workers)]
        # Each worker checks the models that its own queues need, so check only the rest here.
        local += [*machine.clock_checks(), *dict.fromkeys(machine.model_checks(unserved))]
        checks += [
            *_worker_checks(workers, unserved),
            _broker_check(),
            *local,
            *_checks_from_workers(workers, local),
        ]
    else:
        checks += [_broker_check(), *local, *machine.model_checks([Queue.EMBEDDING])]
    if kept := upgrade_backups():
        message = _("Upgrades left backups in %(path)s. Erasure does not reach them.")
        checks.append(HealthCheck("backups", WARNING, message % {"path": kept[0].parent}))
    return {
        "ok": all(check.state != PROBLEM for check in checks),
        "version": __version__,
        "signs": [
            CheckReport(name=check.name, state=check.state, message=check.message)
            for check in checks
        ],
    }


def _database_checks() -> Iterator[HealthCheck]:
    try:
        if not is_set_up():
            message = _("There is no data in %(place)s. `benchwright init` or `restore` starts it.")
            yield HealthCheck("database", PROBLEM, message % {"place": data_location()})
            return
        yield HealthCheck("database", OK, connection.display_name)
        if count := pending_migrations():
            message = _("Migrations pending: %(count)d. `benchwright serve` applies them.")
            yield HealthCheck("migrations", PROBLEM, message % {"count": count})
    except Refused as newer:
        yield HealthCheck("migrations", PROBLEM, str(newer))
    except Error as error:
        yield HealthCheck("database", PROBLEM, explain(error))


def _checks_from_workers(
    workers: list[Worker], known: Collection[HealthCheck]
) -> Iterator[HealthCheck]:
    """What the workers report about their machines, unless it is `known` already."""
    for worker in workers:
        for name, state, text, *rest in worker.signs:
            # A worker of an earlier version stores no notices.
            message = restored(text, rest[0] if rest else None)
            if HealthCheck(name, state, message) not in known:
                yield HealthCheck(name, state, labelled(worker.name, message))


def _worker_checks(workers: list[Worker], unserved: list[Queue]) -> Iterator[HealthCheck]:
    working = [worker for worker in workers if worker.reaches_broker]
    if cut_off := [worker.name for worker in workers if not worker.reaches_broker]:
        message = _("These workers cannot reach the broker: %(names)s.")
        yield HealthCheck("workers", PROBLEM, message % {"names": ", ".join(cut_off)})
    if unserved:
        message = _("No worker takes these queues: %(names)s. `benchwright worker` starts one.")
        yield HealthCheck("workers", PROBLEM, message % {"names": ", ".join(unserved)})
    for worker in working:
        yield HealthCheck("workers", OK, f"{worker.name}: {', '.join(worker.queues)}")
    if waiting := [job for job in Job.objects.active() if job.is_unattended]:
        message = _("No worker has taken these jobs: %(ids)s.")
        ids = ", ".join(f"{job.pk} ({job.stage})" for job in waiting[:20])
        yield HealthCheck("jobs", WARNING, message % {"ids": ids})


def _broker_check() -> HealthCheck:
    if not settings.BROKER_URL:
        return HealthCheck("broker", OK, _("Inside each worker."))
    if cause := broker_error():
        message = _("The broker in CELERY_BROKER_URL cannot be used, so no job starts: %(cause)s")
        return HealthCheck("broker", PROBLEM, message % {"cause": cause})
    return HealthCheck("broker", OK, "Redis")
