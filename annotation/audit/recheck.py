"""After a submission, a job runs the checks that are too slow for the writer to wait for."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.audit.job import PHASES, run_network_checks
from annotation.checks.runner import in_scope
from annotation.models import Policy
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Job, JobState, Project
from curation.doubt.votes import count_votes
from curation.inference.stage import InferenceOptions
from curation.models import Query, Revision
from curation.models.queries import QueryQuerySet

# Submissions that come close together share a job.
DELAY = timedelta(seconds=5)


@transaction.atomic(savepoint=False)
def queue_recheck(policy: Policy, query: Query) -> None:
    """Queue a job for the revisions since the last recheck, if the query's new one needs it."""
    has_sources = query.current.evidences and (policy.model or policy.fetch)
    has_criteria = query.current.criteria and policy.model
    if has_sources or has_criteria or query.difficulty is not None:
        _queue(policy)


def _queue(policy: Policy) -> None:
    if not policy.project.archived_at:
        last = policy.project.jobs.filter(stage=KIND.name, state=JobState.DONE).first()
        options = {"model": policy.model, "fetch": policy.fetch, **asdict(InferenceOptions())}
        options["after"] = last.result["through"] if last else 0
        Job.objects.active().get_or_create(
            project=policy.project,
            stage=KIND.name,
            defaults={"options": options, "run_after": timezone.now() + DELAY},
        )


def _work(lease: Lease) -> dict[str, Any]:
    # Under the project's lock, so that no submission with a lower id is still under way.
    with lease.commit():
        newest_revision = Revision.objects.aggregate(last=Max("pk"))["last"]
    count_votes(lease, _written_since(lease.project, lease.options["after"]).sample(None))
    ids = in_scope(lease.project, lease.options).sample(None)
    return {"checked": len(ids), "through": newest_revision, **run_network_checks(lease, ids)}


def _written_since(project: Project, revision: int) -> QueryQuerySet:
    """Whatever their stage: a verifier may have been quicker than this job."""
    return in_scope(project, {}).filter(touched=True, revision__gt=revision)


def _queue_again_if_needed(job: Job) -> None:
    """A submission that came while this job ran could not queue another, so do it now."""
    job.refresh_from_db()
    if _written_since(job.project, job.result["through"]).exists():
        _queue(Policy.of(job.project))


KIND = JobKind(
    "recheck",
    _("Check new references"),
    _work,
    summary=_("Pages fetched: %(fetched)d. References read by the model: %(read)d."),
    phases=PHASES,
    after=_queue_again_if_needed,
    incidental=True,
    queue=Queue.MODELS,
)
