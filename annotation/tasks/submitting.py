"""Finishing a task with a reference, a verdict or a report. A repeat changes nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.audit.recheck import queue_recheck
from annotation.checks.runner import CheckRunner, save_findings
from annotation.models import Autosave, Policy, Review, Task, TaskKind, TaskState, Verdict
from annotation.revisions.actions import (
    CORRECTABLE,
    add_revision,
    as_written,
    changes_to_restore,
    find_revision,
    text_of,
)
from annotation.tasks.composing import compose
from annotation.tasks.control_tasks import findings_on, record_control_verdict
from annotation.tasks.opening import new_task, open_tasks
from annotation.tasks.outcomes import apply_verdict
from annotation.tasks.own_answers import autosave_of
from annotation.tasks.queue import reload_query
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_annotating, lock_project
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from benchwright.text import digest


def submit_reference(
    actor: Actor,
    task: Task,
    reference: str | None = None,
    dismiss: Mapping[str, str] | None = None,
    **given: Any,
) -> Task:
    """`given` may hold criteria, evidences, corrections to the question, and started_from."""
    require(actor, task.project, Role.ANNOTATOR)
    if task.kind != TaskKind.WRITE:
        raise Refused(_("This task takes a verdict, not a reference."))
    _require_holder(actor, task)
    # The checks can take seconds, so they run before the transaction blocks other writers.
    check_runner = CheckRunner(task.project)
    content, changes = compose(task, reference, **given)
    if not content.has_answer or (reference is None and "criteria" not in given):
        raise Refused(_("The reference is empty."))
    findings = check_runner.findings_for(task.query, content, trial=True)
    with transaction.atomic():
        # A corrected question or category can undo merges, which changes other queries.
        _lock(actor, task, alone=not changes.keys().isdisjoint([*CORRECTABLE, "kind", "payload"]))
        if _finish(actor, task, digest(changes)):
            check_runner.refuse_blocked(findings, dismiss or {})
            task.written = add_revision(actor.user, task.query, changes)
            task.save(update_fields=["written"])
            save_findings(actor, task.query, findings, dismiss or {})
            check_runner.request_readings(task.query_id)
            queue_recheck(check_runner.policy, task.query)
            open_tasks([new_task(task.query, TaskKind.VERIFY, round=task.round)])
    return task


def submit_verdict(
    actor: Actor,
    task: Task,
    verdict: Verdict,
    comment: str = "",
    dismiss: Mapping[str, str] | None = None,
    version: int | None = None,
    questioned: Sequence[int] = (),
) -> Task:
    """An adjudicator can accept, or send back, an earlier `version`, by its revision's number.

    `questioned` has the numbers of the criteria that are not accepted.
    """
    adjudicating = task.kind == TaskKind.ADJUDICATE
    require(actor, task.project, Role.CURATOR if adjudicating else Role.ANNOTATOR)
    if task.kind == TaskKind.WRITE:
        raise Refused(_("This task takes a reference, not a verdict."))
    if verdict != Verdict.ACCEPT and not comment.strip():
        raise Refused(_("Say in a comment what is wrong."))
    if version and not adjudicating:
        raise Refused(_("Only an adjudicator can choose a version."))
    _require_holder(actor, task)
    accepting = verdict == Verdict.ACCEPT
    content = task.content
    if version and verdict in (Verdict.ACCEPT, Verdict.REVISE):
        content = find_revision(task.query, version)
    if accepting and not content.is_written:
        raise Refused(_("Nobody has written a reference yet; send it to be written, or drop it."))
    if unknown := set(questioned).difference(range(1, len(content.criteria) + 1)):
        raise Refused(_("There is no criterion %(number)d.") % {"number": min(unknown)})
    if accepting and questioned:
        raise Refused(_("You have questioned a criterion; send it back, or clear the tick."))
    check_runner = CheckRunner(task.project)
    findings = findings_on(task, check_runner, content, trial=accepting)
    with transaction.atomic():
        # An adjudicator may drop the query, or bring back another question.
        _lock(actor, task, alone=adjudicating)
        own_answer = autosave_of(actor, task).own_answer
        if _finish(actor, task, digest(verdict, comment, version, *questioned)):
            answer_first = check_runner.policy.answer_first or task.answer_first
            if answer_first and not (adjudicating or own_answer):
                raise Conflict(_("Answer the question on your own first."))
            check_runner.refuse_blocked(findings if accepting else [], dismiss or {})
            if task.control_id:
                record_control_verdict(actor, check_runner.policy, task, verdict, comment)
                return task
            if text_of(content) != text_of(task.content):
                # The words stay their author's; the curator only chose them.
                add_revision(as_written(content).author, task.query, changes_to_restore(content))
            save_findings(actor, task.query, findings, {})
            check_runner.request_readings(task.query_id)
            review = _add_review(actor, task, verdict, comment, own_answer, questioned)
            apply_verdict(actor, check_runner.policy, task, review)
            if dismiss:
                # Only now, or a verifier could dismiss the very doubt that calls for a second.
                save_findings(actor, task.query, findings, dismiss)
    return task


@transaction.atomic
def report_task(actor: Actor, task: Task, reason: str) -> Task:
    """Tell a curator that the question cannot be answered."""
    lock_annotating(task.project, actor.person, task.query_id)
    require(actor, task.project, Role.ANNOTATOR)
    if task.kind == TaskKind.ADJUDICATE:
        raise Refused(_("This task is a curator's already; drop the query instead."))
    if not reason.strip():
        raise Refused(_("Say why the question cannot be answered."))
    _require_holder(actor, task)
    if _finish(actor, task, digest(Verdict.UNANSWERABLE, reason), is_report=True):
        policy = Policy.of(task.project)
        if task.control_id:
            record_control_verdict(actor, policy, task, Verdict.UNANSWERABLE, reason)
        else:
            apply_verdict(
                actor, policy, task, _add_review(actor, task, Verdict.UNANSWERABLE, reason)
            )
    return task


def _lock(actor: Actor, task: Task, *, alone: bool) -> None:
    if alone:
        lock_project(task.project)
    else:
        lock_annotating(task.project, actor.person, task.query_id)


def _require_holder(actor: Actor, task: Task) -> None:
    if task.holder_id != actor.person.pk or task.revision_id is None:
        raise Conflict(_("You do not hold this task; its lease may have passed to someone else."))


def _finish(actor: Actor, task: Task, submission: str, is_report: bool = False) -> bool:
    """Close the task. False if the same `submission`, a hash, has closed it already."""
    # The query is read again inside the transaction, as the caller will write to it.
    query = reload_query(task)
    # An expired lease still counts, as long as nobody else has taken the task.
    held = Task.with_controls.filter(
        pk=task.pk, holder=actor.person, revision=task.content, state=TaskState.OPEN
    )
    done = {"state": TaskState.DONE, "submission": submission, "finished_at": timezone.now()}
    is_current = bool(task.control_id) or query.revision_id == task.revision_id
    if is_current and held.update(**done):
        task.state = TaskState.DONE
        # After a report the query may come back to them, so their autosave stays.
        if task.control_id or not is_report:
            Autosave.objects.filter(query=query, user=actor.person, kind=task.kind).delete()
        action = "report" if is_report else task.kind
        audit(actor, task.project, f"task.{action}", task=task.pk, query=task.query_id)
        return True
    task.refresh_from_db()
    _require_holder(actor, task)
    if task.state != TaskState.DONE:
        raise Conflict(_("The query was changed after you were given this task."))
    if task.submission != submission:
        raise Conflict(_("You have already submitted this task, with other content."))
    return False


def _add_review(
    actor: Actor,
    task: Task,
    verdict: Verdict,
    comment: str,
    own_answer: str = "",
    questioned: Sequence[int] = (),
) -> Review:
    return Review.objects.create(
        task=task,
        revision=task.query.current,
        reviewer=actor.person,
        verdict=verdict,
        comment=comment,
        own_answer=own_answer,
        questioned=sorted(set(questioned)),
    )
