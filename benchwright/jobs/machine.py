"""What is wrong with the machine that this process runs on."""

import shutil
import socket
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.utils import timezone

from benchwright import hub, proxies
from benchwright.errors import Refused
from benchwright.jobs.registry import Queue
from benchwright.models import LanguageModel
from benchwright.notices import Notice
from benchwright.sandbox import jail

OK = "ok"
WARNING = "warning"
PROBLEM = "problem"
_LOW_BYTES = 1024**3
# Leases are timed by each machine's own clock.
_SKEW_SECONDS = 5
_PROXY_SECONDS = 2


class HealthCheck(NamedTuple):
    name: str
    state: str
    message: str


def worker_checks(queues: Collection[str]) -> list[HealthCheck]:
    sandbox = [sandbox_check()] if Queue.MODELS in queues else []
    return [*disk_checks(), *clock_checks(), *model_checks(queues), *sandbox]


def model_checks(queues: Collection[str]) -> Iterator[HealthCheck]:
    """Checks of the models that the jobs of these queues load or call."""
    if Queue.MODELS in queues or Queue.EMBEDDING in queues:
        yield from _proxy_checks()
    if Queue.MODELS in queues:
        yield from _language_models()
    if Queue.EMBEDDING in queues:
        yield _model_files(settings.EMBEDDING_MODEL)


def clock_checks() -> Iterator[HealthCheck]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT clock_timestamp()")
            skew = abs((cursor.fetchone()[0] - timezone.now()).total_seconds())
        if skew > _SKEW_SECONDS:
            message = Notice(
                "This machine's clock is %(seconds)d s from the database's. Set them right.",
                seconds=skew,
            )
            yield HealthCheck("clock", PROBLEM, message)


def disk_checks() -> Iterator[HealthCheck]:
    by_device = {}
    for folder in (Path(tempfile.gettempdir()), settings.HOME):
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        by_device[existing.stat().st_dev] = existing
    for path in by_device.values():
        free = shutil.disk_usage(path).free
        values = {"path": path, "size": free / 1e9}
        if free < _LOW_BYTES:
            message = Notice("The disk of %(path)s is low: %(size).1f GB are free.", **values)
            yield HealthCheck("disk", PROBLEM, message)
        else:
            yield HealthCheck("disk", OK, Notice("%(path)s has %(size).1f GB free.", **values))


def _proxy_checks() -> Iterator[HealthCheck]:
    proxies.normalise_socks_scheme()
    for proxy in proxies.configured().values():
        try:
            socket.create_connection(proxy.address(), _PROXY_SECONDS).close()
        except Refused as refusal:
            yield HealthCheck("proxy", PROBLEM, str(refusal))
        except (OSError, UnicodeError):
            message = Notice(
                "The proxy in %(variable)s takes no connection, so calls through it fail.",
                variable=proxy.variable,
            )
            yield HealthCheck("proxy", WARNING, message)
        else:
            yield HealthCheck("proxy", OK, proxy.variable)


def _language_models() -> Iterator[HealthCheck]:
    for model in LanguageModel.objects.all():
        try:
            if model.local:
                yield _model_files(model.local)
            else:
                model.endpoint.key()
        except Refused as refusal:
            yield HealthCheck("models", PROBLEM, str(refusal))


def _model_files(name: str) -> HealthCheck:
    if hub.is_available_locally(name):
        return HealthCheck("models", OK, name)
    if hub.may_download(name):
        message = Notice(
            "The model %(name)s is missing here; its first use downloads it.", name=name
        )
        return HealthCheck("models", WARNING, message)
    message = Notice("The model %(name)s is missing, and cannot be downloaded.", name=name)
    return HealthCheck("models", PROBLEM, message)


def sandbox_check() -> HealthCheck:
    try:
        jail.require()
    except jail.Unavailable as refusal:
        return HealthCheck("sandbox", WARNING, str(refusal))
    return HealthCheck("sandbox", OK, "bubblewrap")
