"""Whether a verifier's next task is a control, and which."""

import random

from django.db.models import Q, QuerySet

from annotation.controls.scores import CORRECT, counted_verdicts
from annotation.models import Control, Policy, Review, Task, TaskKind
from benchwright.models import Membership, Role
from curation.models import Revision


def must_practise(policy: Policy, member: Membership) -> bool:
    """Whether they are a newcomer who has not yet got enough controls right in a row."""
    if not policy.entry_controls or member.role == Role.CURATOR:
        return False
    reviews = Review.objects.filter(reviewer=member.user_id, task__kind=TaskKind.VERIFY)
    if reviews.filter(task__project=member.project_id).exists():
        return False
    tries = counted_verdicts(member.project_id).filter(practice=True, task__holder=member.user_id)
    last_mistake = tries.exclude(CORRECT).last()
    run = tries.filter(pk__gt=last_mistake.pk if last_mistake else 0)
    # Accepting everything is right on a run of right references, so one must have been flawed.
    has_caught = run.filter(task__control__flawed=True).exists()
    return not (has_caught and run.count() >= policy.entry_controls)


def unseen_controls(member: Membership, in_areas: Q) -> QuerySet[Control]:
    """Someone who has had anything to do with its query might know the answer."""
    user = member.user_id
    had = Task.with_controls.filter(holder=user, project=member.project_id).values("query")
    wrote = Revision.objects.filter(author=user).values("query")
    controls = Control.objects.in_use().filter(in_areas, project=member.project_id)
    return controls.exclude(Q(query__in=had) | Q(query__in=wrote) | Q(approved_by=user))


def draw_control(member: Membership, in_areas: Q) -> Control | None:
    """A right and a flawed one are equally likely, as long as there are both."""
    controls = unseen_controls(member, in_areas).select_related("revision", "query")
    for flawed in random.sample([True, False], 2):
        if control := controls.filter(flawed=flawed).order_by("?").first():
            return control
    return None
