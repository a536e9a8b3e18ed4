"""Handing a control out in the place of a verify task, and taking the verdict on it."""

import random
from datetime import datetime

from django.utils import timezone

from annotation.checks.runner import QUICK, CheckRunner
from annotation.controls.choosing import draw_control, must_practise, unseen_controls
from annotation.models import ControlVerdict, Policy, Task, TaskKind, Verdict
from annotation.tasks.areas import matches_areas
from annotation.tasks.eligibility import membership_of
from benchwright.access import Actor, audit
from benchwright.models import Membership
from curation.models import Finding, Revision, Stage

_STAGE_AFTER = {Verdict.ACCEPT.value: Stage.VERIFIED, Verdict.REVISE.value: Stage.WRITE}


class MustPractise(Exception):
    """A newcomer has not passed, and no control is left for them."""


def control_instead(
    actor: Actor, member: Membership, real: Task, lease_ends_at: datetime
) -> Task | None:
    """At the policy's share, a new task to give them in place of the `real` one."""
    policy = Policy.of(member.project)
    practises = must_practise(policy, member)
    if not (practises or random.random() < policy.controls):
        return None
    control = draw_control(member, matches_areas(member), real.query_id)
    if control is None:
        if practises:
            raise MustPractise
        return None
    task = Task(
        project=member.project,
        query=control.query,
        control=control,
        kind=TaskKind.VERIFY,
        priority=real.priority,
        round=real.round,
        answer_first=real.answer_first,
        holder=actor.person,
        lease_ends_at=lease_ends_at,
        revision=control.revision,
        created_at=real.created_at,
        taken_at=timezone.now(),
    )
    if real.taken_at:
        task.save()
    else:
        # The newest id would give it away. Nobody has had the real task, so that can change its.
        task.pk = real.pk
        task.save(force_update=True)
        real.pk = None
        real.save(force_insert=True)
    audit(actor, task.project, "task.take", task=task.pk, query=task.query_id)
    return task


def findings_on(
    task: Task, check_runner: CheckRunner, content: Revision, *, trial: bool = False
) -> list[Finding]:
    """No check points at a planted flaw, or a catch would show only that its alert was read."""
    if not (task.control and task.control.planted):
        return check_runner.findings_for(task.query, content, trial=trial)
    with_flaw = check_runner.run_rules(content)
    # Last, so that the claims which a worker is asked to read are those of the real text.
    without = check_runner.findings_for(task.query, task.control.revision)
    names = {finding.name for finding in without}
    from_rules = [finding for finding in with_flaw if finding.name in names]
    return from_rules + [finding for finding in without if finding.finder not in QUICK]


def has_run_out_of_practice(policy: Policy, member: Membership) -> bool:
    return must_practise(policy, member) and not unseen_controls(member, matches_areas(member))


def record_control_verdict(
    actor: Actor, policy: Policy, task: Task, verdict: Verdict, comment: str
) -> None:
    practice = must_practise(policy, membership_of(actor, task.project))
    ControlVerdict.objects.create(task=task, verdict=verdict, comment=comment, practice=practice)


def disguise(task: Task, policy: Policy) -> None:
    """Let a finished control's query seem to stand where the verdict would have put a real one."""
    if task.control_id:
        task.query.dropped = ""
        task.query.stage = _STAGE_AFTER.get(task.control_verdict.verdict, Stage.ADJUDICATE)
        if policy.verifiers > 1 and task.control_verdict.verdict != Verdict.UNANSWERABLE:
            task.query.stage = Stage.VERIFY
