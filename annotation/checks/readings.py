"""The NLI model's stored readings of claims, and asking a worker for those that are missing."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.checks.text.meaning import Claim, claims_in
from annotation.models import ClaimReading, UnreadClaim
from benchwright.chunks import chunked
from benchwright.entailment import Entailment, Pair
from benchwright.items.content import ItemContent
from benchwright.items.kinds import ITEM_KINDS
from benchwright.jobs.delivery import announce_job
from benchwright.models import Job, Project
from benchwright.text import digest

JOB = "read-claims"
# After the model failed to load, nobody's typing tries again for this long.
_RETRY_AFTER = timedelta(minutes=10)


def claims_of(content: ItemContent) -> list[Claim]:
    quotes = [each["quote"] for each in content.evidences if each["quote"].strip()]
    kind = ITEM_KINDS[content.kind]
    # A key's letter says nothing in itself, and code is checked by running it.
    if not (settings.NLI_MODEL and quotes) or content.setting or kind.runs_code:
        return []
    return claims_in(content.question, content.reference, quotes)


def key_of(pair: Pair) -> str:
    return digest(settings.NLI_MODEL, *pair)


def stored_readings(project: Project, pairs: Collection[Pair]) -> dict[Pair, Entailment]:
    by_key = {key_of(pair): pair for pair in pairs}
    read = ClaimReading.objects.filter(project=project).order_by()
    return {
        by_key[row.key]: Entailment(row.follows, row.contradicts)
        for keys in chunked(by_key)
        for row in read.filter(key__in=keys)
    }


def unread_claims(project: Project) -> QuerySet[UnreadClaim]:
    return UnreadClaim.objects.filter(project=project)


def request_readings(project: Project, pairs: Sequence[Pair], query_id: int | None) -> bool:
    """Leave them for a worker. False if none will read them, as the model cannot be had."""
    last = project.jobs.filter(stage=JOB).first()
    if project.archived_at or (last and _lacked_the_model(last)):
        return False
    rows = [
        UnreadClaim(project=project, key=key_of(pair), query_id=query_id, **pair._asdict())
        for pair in dict.fromkeys(pairs)
    ]
    with transaction.atomic(savepoint=False):
        UnreadClaim.objects.bulk_create(rows, ignore_conflicts=True)
        if not (last and last.is_active):
            queue_reading(project)
    return True


def queue_reading(project: Project) -> None:
    job, created = Job.objects.active().get_or_create(project=project, stage=JOB)
    if created:
        announce_job(job)


def _lacked_the_model(job: Job) -> bool:
    is_recent = job.finished_at is not None and job.finished_at > timezone.now() - _RETRY_AFTER
    return is_recent and bool(job.warnings)
