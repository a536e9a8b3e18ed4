"""What the sender of a submission is told."""

from datetime import datetime
from typing import NotRequired, TypedDict, cast

from django.utils.translation import gettext as _

from benchwright.access import Actor, role_in
from benchwright.jobs.registry import describe
from benchwright.models import JobState, Role
from evaluation.leaderboard.answers import ReplyFacts, find_results, replies_for
from evaluation.leaderboard.ranking import ModelScores, build_leaderboard
from evaluation.leaderboard.tables import Table, TableKey
from evaluation.models import Submission
from evaluation.submissions.actions import sees_references


class SubmissionSummary(TypedDict):
    id: int
    model: str
    version: str
    judge: str
    user: str | None
    state: str
    message: str
    done: int
    total: int | None
    created_at: datetime


class SubmissionReport(SubmissionSummary):
    # Whether the reader may see references and the judge's reasons.
    references: bool
    # Until it is scored, these are None, empty and absent.
    scores: ModelScores | None
    answers: list[ReplyFacts]
    board: NotRequired[int]


def summary(actor: Actor, submission: Submission) -> SubmissionSummary:
    job = submission.job
    assert job
    if job.state == JobState.FAILED and role_in(actor, job.project) != Role.CURATOR:
        # The cause can quote a judge's server, which can quote the prompt.
        message = _("It could not be scored. A curator can see why.")
    else:
        message = describe(job)
    return {
        "id": submission.pk,
        "model": submission.model,
        "version": submission.release.version,
        "judge": job.options["judge"],
        "user": submission.user.username if submission.user else None,
        "state": job.state,
        "message": message,
        "done": job.done,
        "total": job.total,
        "created_at": submission.created_at,
    }


def report(actor: Actor, submission: Submission) -> SubmissionReport:
    """A judge's reasons can paraphrase the reference, so they are hidden whole, not filtered."""
    shows_references = sees_references(actor, submission.project)
    unscored: dict[str, object] = {"references": shows_references, "scores": None, "answers": []}
    found = cast(SubmissionReport, {**summary(actor, submission), **unscored})
    run = submission.run
    if run is None:
        return found
    board = run.board
    table = Table(TableKey(board.release, board.split, board.judge, board), [run])
    (row,) = build_leaderboard(table)["models"]
    # It is alone in this table, so its rank would mean nothing.
    unranked = {name: value for name, value in row.items() if name not in ("rank", "tied")}
    found["scores"] = cast(ModelScores, unranked)
    found["board"] = board.pk
    keys = find_results(table)
    if not shows_references:
        # Whether a checked item was answered rightly would give much of its key away.
        keys = [key for key in keys if key.row.item.needs_judge]
    found["answers"] = [reply.facts for reply in replies_for(table, keys)]
    if not shows_references:
        for answer in found["answers"]:
            answer["reference"] = None
            answer["criteria"] = None
            answer["reasons"] = None
    return found
