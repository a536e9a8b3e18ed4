from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from curation.asking.asks import OverBudget
from evaluation.runs import job
from evaluation.runs.entrants import Entrant
from evaluation.submissions.actions import OVER_BUDGET


def work(lease: Lease) -> dict[str, Any]:
    submission = lease.project.submissions.get(pk=lease.options["submission"])
    try:
        result = job.grade(lease, [Entrant(submission.model, submission=submission)])
    except OverBudget:
        with lease.commit():
            lease.job.checkpoint[OVER_BUDGET] = True
        raise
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
