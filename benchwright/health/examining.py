"""What is wrong with an installation, for `doctor` and the status page. It changes nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright import __version__, hub
from benchwright.access import Actor, require_admin
from benchwright.database.outages import explain
from benchwright.database.upgrading import is_set_up, pending_migrations, upgrade_backups
from benchwright.errors import Refused
from benchwright.jobs.broker import broker_trouble
from benchwright.jobs.registry import Queue
from benchwright.judging.sandbox import jail
from benchwright.models import Job, LanguageModel, Worker

OK, WARNING, PROBLEM = "ok", "warning", "problem"
_LOW_BYTES = 1024**3
# Leases are timed by each machine's own clock.
_SKEW_SECONDS = 5


class Sign(NamedTuple):
    name: str
    state: str
    message: str


def examine(actor: Actor) -> dict[str, Any]:
    require_admin(actor)
    signs = list(_database())
    if all(sign.state == OK for sign in signs):
        signs += [*_workers(), *_models(), *_clock()]
    signs += [_broker(), *_disks(), _model_files(settings.EMBEDDING_MODEL), _sandbox()]
    if kept := upgrade_backups():
        message = _("Upgrades left backups in %(path)s. Erasure does not reach them.")
        signs.append(Sign("backups", WARNING, message % {"path": kept[0].parent}))
    return {
        "ok": all(sign.state != PROBLEM for sign in signs),
        "version": __version__,
        "signs": [sign._asdict() for sign in signs],
    }


def _database() -> Iterator[Sign]:
    try:
        if not is_set_up():
            message = _("There is no data yet; the home is %(path)s. `benchwright init` starts it.")
            yield Sign("database", PROBLEM, message % {"path": settings.HOME})
            return
        yield Sign("database", OK, connection.display_name)
        if count := pending_migrations():
            message = _("Migrations pending: %(count)d. `benchwright serve` applies them.")
            yield Sign("migrations", PROBLEM, message % {"count": count})
    except Refused as newer:
        yield Sign("migrations", PROBLEM, str(newer))
    except Error as error:
        yield Sign("database", PROBLEM, explain(error))


def _workers() -> Iterator[Sign]:
    workers = list(Worker.objects.alive())
    working = [worker for worker in workers if worker.reaches_broker]
    if cut_off := [worker.name for worker in workers if not worker.reaches_broker]:
        message = _("These workers cannot reach the broker: %(names)s.")
        yield Sign("workers", PROBLEM, message % {"names": ", ".join(cut_off)})
    served = {queue for worker in workers for queue in worker.queues}
    if unserved := [queue for queue in Queue if queue not in served]:
        message = _("No worker takes these queues: %(names)s. `benchwright worker` starts one.")
        yield Sign("workers", PROBLEM, message % {"names": ", ".join(unserved)})
    for worker in working:
        yield Sign("workers", OK, f"{worker.name}: {', '.join(worker.queues)}")
    if waiting := [job for job in Job.objects.active() if job.is_unattended]:
        message = _("No worker has taken these jobs: %(ids)s.")
        ids = ", ".join(f"{job.pk} ({job.stage})" for job in waiting[:20])
        yield Sign("jobs", WARNING, message % {"ids": ids})


def _broker() -> Sign:
    if not settings.BROKER_URL:
        return Sign("broker", OK, _("Inside each worker."))
    if cause := broker_trouble():
        message = _("The broker in CELERY_BROKER_URL is down, so no job starts: %(cause)s")
        return Sign("broker", PROBLEM, message % {"cause": cause})
    return Sign("broker", OK, "Redis")


def _clock() -> Iterator[Sign]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT clock_timestamp()")
            skew = abs((cursor.fetchone()[0] - timezone.now()).total_seconds())
        if skew > _SKEW_SECONDS:
            message = _(
                "This machine's clock is %(seconds)d s from the database's. Set them right."
            )
            yield Sign("clock", PROBLEM, message % {"seconds": skew})


def _disks() -> Iterator[Sign]:
    folders = (Path(tempfile.gettempdir()), settings.HOME)
    existing = (next(p for p in (folder, *folder.parents) if p.exists()) for folder in folders)
    for path in {path.stat().st_dev: path for path in existing}.values():
        free = shutil.disk_usage(path).free
        low = free < _LOW_BYTES
        message = (
            _("The disk of %(path)s is low: %(size).1f GB are free.")
            if low
            else _("%(path)s has %(size).1f GB free.")
        )
        yield Sign("disk", PROBLEM if low else OK, message % {"path": path, "size": free / 1e9})


def _models() -> Iterator[Sign]:
    for model in LanguageModel.objects.all():
        try:
            if model.local:
                yield _model_files(model.local)
            else:
                model.endpoint.key()
        except Refused as why:
            yield Sign("models", PROBLEM, str(why))


def _model_files(name: str) -> Sign:
    if hub.is_at_hand(name):
        return Sign("models", OK, name)
    if hub.may_download(name):
        message = _("The model %(name)s is missing here; its first use downloads it.")
        return Sign("models", WARNING, message % {"name": name})
    message = _("The model %(name)s is missing, and cannot be downloaded.")
    return Sign("models", PROBLEM, message % {"name": name})


def _sandbox() -> Sign:
    try:
        jail.require()
    except jail.Unavailable as why:
        return Sign("sandbox", WARNING, str(why))
    return Sign("sandbox", OK, "bubblewrap")
