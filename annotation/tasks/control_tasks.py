"""Handing a control out in the place of a verify task, and taking the verdict on it."""

import random
from datetime import datetime

from django.utils import timezone

from annotation.controls.choosing import draw_control, must_practise, unseen_controls
from annotation.models import ControlVerdict, Policy, Task, TaskKind, Verdict
from annotation.tasks.areas import matches_areas
from annotation.tasks.eligibility import membership_of
from benchwright.access import Actor, audit
from benchwright.models import Membership
from curation.models import Stage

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
    control = draw_control(member, matches_areas(member))
    if control is None:
        if practises:
            raise MustPractise
        return None
    task = Task.with_controls.create(
        project=member.project,
        query=control.query,
        control=control,
        kind=TaskKind.VERIFY,
        priority=real.priority,
        answer_first=real.answer_first,
        holder=actor.person,
        lease_ends_at=lease_ends_at,
        revision=control.revision,
        taken_at=timezone.now(),
    )
    audit(actor, task.project, "task.take", task=task.pk, query=task.query_id)
    return task


def has_run_out_of_practice(policy: Policy, member: Membership) -> bool:
    return must_practise(policy, member) and not unseen_controls(member, matches_areas(member))


def record_control_verdict(
    actor: Actor, policy: Policy, task: Task, verdict: Verdict, comment: str
) -> None:
    practice = must_practise(policy, membership_of(actor, task.project))
    ControlVerdict.objects.create(task=task, verdict=verdict, comment=comment, practice=practice)


def disguise(task: Task) -> None:
    """Let a finished control's query seem to stand where the verdict would have put a real one."""
    if task.control_id:
        task.query.dropped = ""
        task.query.stage = _STAGE_AFTER.get(task.control_verdict.verdict, Stage.ADJUDICATE)
