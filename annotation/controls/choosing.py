"""Whether a verifier's next task is a control, and which."""

import random

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Abs

from annotation.controls.scores import CORRECT, counted_verdicts
from annotation.models import Control, Policy, Review, Task, TaskKind
from benchwright.models import Membership, Role
from curation.models import Revision

_CANDIDATES = 3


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


def draw_control(member: Membership, in_areas: Q, query_id: int) -> Control | None:
    """To stand in for that query. Right and flawed are equally likely while there are both."""
    controls = unseen_controls(member, in_areas).select_related("revision", "query")
    # A task shows its query's number, and one from a much older log would stand out.
    nearest_first = controls.order_by(Abs(F("query") - query_id), "pk")
    for flawed in random.sample([True, False], 2):
        if nearest := list(nearest_first.filter(flawed=flawed)[:_CANDIDATES]):
            return random.choice(nearest)
    return None
