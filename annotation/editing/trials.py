"""Trying an item out before it is stored."""

from collections.abc import Mapping
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.items.kinds import find_kind
from benchwright.items.kinds.base import Attempt, Outcome, SelfTest
from benchwright.models import Project, Role


class Trial(TypedDict):
    label: str
    outcome: Outcome
    reason: str
    output: str
    fault: str | None


def try_item(
    actor: Actor,
    project: Project,
    *,
    kind: str,
    reference: str,
    payload: Mapping[str, Any],
    reply: str = "",
) -> list[Trial]:
    """Run the item's self-tests, and mark `reply` if there is one. Nothing is stored."""
    require(actor, project, Role.ANNOTATOR)
    item_kind = find_kind(kind)
    content = ItemContent(kind=kind, reference=reference, payload=item_kind.tidy(payload))
    if item_kind.needs_judge:
        raise Refused(_("An open question takes a judge, and cannot be tried."))
    if flaw := item_kind.flaw(content):
        raise Refused(flaw)
    trials = item_kind.trials(content)
    if reply.strip():
        (result,) = item_kind.check([Attempt(content, reply)])
        trials.append(SelfTest(_("Your reply"), result))
    if not trials:
        raise Refused(_("Give a reply to try."))
    return [
        Trial(
            label=_(trial.label),
            outcome=trial.checked.outcome,
            reason=trial.checked.reason,
            output=trial.checked.output,
            fault=trial.fault or None,
        )
        for trial in trials
    ]
