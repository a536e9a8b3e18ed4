"""Having the NLI model read claims: in an audit, and in a job for what people have just typed."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from annotation.checks import readings
from annotation.checks.runner import CheckRunner, in_scope
from annotation.models import ClaimReading
from benchwright.chunks import chunked
from benchwright.entailment import Pair
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Job, JobState
from benchwright.notices import Notice, sentences
from curation.queries.ordering import in_chunks

PHASES = {"loading": _("Loading %(subject)s"), "reading": _("Reading the claims")}

# Enough to fill batches of equal length, and few enough that an editor's turn comes soon.
_AT_ONCE = 100


def read_claims(lease: Lease, ids: Sequence[int]) -> None:
    """Store a reading of each claim of these queries. Without the model, only warn."""
    if not settings.NLI_MODEL:
        lease.warn(Notice("No NLI model is set, so only rules compared references and quotes."))
        return
    lease.begin("reading", total=len(ids))
    for chunk in in_chunks(ids):
        claims = (claim for query in chunk for claim in readings.claims_of(query.current.content))
        if not _read(lease, {claim.pair for claim in claims}):
            return
        with lease.commit(advance=len(chunk)):
            pass


def _read(lease: Lease, pairs: set[Pair]) -> bool:
    """Read and store those that have no reading yet. False if the model cannot be had."""
    # Imported here, so that other commands do not load NumPy.
    from benchwright.entailment.model import nli_model

    unread = pairs - readings.stored_readings(lease.project, pairs).keys()
    for batch in chunked(sorted(unread, key=lambda pair: len("".join(pair))), _AT_ONCE):
        try:
            found = nli_model(settings.NLI_MODEL).read(batch)
        except Refused as refusal:
            only_rules = Notice("Only rules compared references and quotes.")
            lease.warn(sentences(str(refusal), only_rules))
            return False
        rows = [
            ClaimReading(project=lease.project, key=readings.key_of(pair), **entailment._asdict())
            for pair, entailment in zip(batch, found, strict=True)
        ]
        with lease.commit():
            ClaimReading.objects.bulk_create(rows, ignore_conflicts=True)
    return True


def _work(lease: Lease) -> dict[str, Any]:
    waiting = readings.unread_claims(lease.project)
    count = 0
    lease.begin("reading")
    # The newest first: someone is looking at those.
    while settings.NLI_MODEL and (rows := list(waiting.order_by("-pk")[: _AT_ONCE // 4])):
        if not _read(lease, {Pair(row.premise, row.claim) for row in rows}):
            break
        with lease.commit(advance=len(rows)):
            waiting.filter(pk__in=[row.pk for row in rows]).delete()
            queries = in_scope(lease.project, {}).filter(pk__in=[row.query_id for row in rows])
            CheckRunner(lease.project).check_again(queries.select_related("revision"))
        count += len(rows)
    if lease.job.warnings or not settings.NLI_MODEL:
        with lease.commit():
            waiting.delete()
    return {"read": count}


def _after(job: Job) -> None:
    """Every pause in typing may start one of these jobs, so only the last is kept."""
    job.project.jobs.filter(pk__lt=job.pk, stage=job.stage, state=JobState.DONE).delete()
    if readings.unread_claims(job.project).exists():
        readings.queue_reading(job.project)


KIND = JobKind(
    readings.JOB,
    _("Read new claims"),
    _work,
    summary=_("Claims read: %(read)d."),
    phases=PHASES,
    after=_after,
    incidental=True,
    queue=Queue.EMBEDDING,
)
