"""What the sender of a submission is told."""

from typing import Any

from django.utils.translation import gettext as _

from benchwright.access import Actor, role_in
from benchwright.jobs.registry import describe
from benchwright.models import JobState, Role
from evaluation.leaderboard.answers import replies_at, spots_in
from evaluation.leaderboard.standings import leaderboard
from evaluation.leaderboard.tables import Table, TableKey
from evaluation.models import Submission
from evaluation.submissions.actions import sees_references


def summary(actor: Actor, submission: Submission) -> dict[str, Any]:
    job = submission.job
    assert job
    # The cause can quote a judge's server, which can quote the prompt.
    discreet = job.state == JobState.FAILED and role_in(actor, job.project) != Role.CURATOR
    return {
        "id": submission.pk,
        "model": submission.model,
        "version": submission.release.version,
        "judge": job.options["judge"],
        "user": submission.user and submission.user.username,
        "state": job.state,
        "message": _("It could not be scored. A curator can see why.")
        if discreet
        else describe(job),
        "done": job.done,
        "total": job.total,
        "created_at": submission.created_at,
    }


def report(actor: Actor, submission: Submission) -> dict[str, Any]:
    """A judge's reasons can paraphrase the reference, so they are hidden whole, not filtered."""
    shown = sees_references(actor, submission.project)
    found = summary(actor, submission)
    found.update(references=shown, scores=None, answers=[])
    run = submission.run
    if run is None:
        return found
    board = run.board
    table = Table(TableKey(board.release, board.split, board.judge, board), [run])
    (scores,) = leaderboard(table)["models"]
    hidden = {} if shown else {"reference": None, "reasons": None}
    # Right or wrong, for one item, is half of its key.
    spots = [spot for spot in spots_in(table) if shown or spot[1].item.needs_judge]
    answers = [reply.facts | hidden for reply in replies_at(table, spots)]
    own = {name: value for name, value in scores.items() if name not in ("rank", "tied")}
    return {**found, "board": board.pk, "scores": own, "answers": answers}
