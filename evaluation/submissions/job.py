from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from evaluation.runs import job
from evaluation.runs.entrants import Entrant


def work(lease: Lease) -> dict[str, Any]:
    submission = lease.project.submissions.get(pk=lease.options["submission"])
    result = job.grade(lease, [Entrant(submission.model, submission=submission)])
    with lease.commit():
        submission.run_id = result["models"][0]["run"]
        submission.save(update_fields=["run"])
    return {**result, "submission": submission.pk}


KIND = JobKind(
    "submission",
    _("Submission"),
    work,
    summary=job.SUMMARY,
    phases=job.PHASES,
    queue=Queue.MODELS,
)
