"""Changing a project's rules for writing and verifying."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.checks.catalogue import require_checks
from annotation.evidence.addresses import is_host_or_network
from annotation.models import Control, Policy
from annotation.tasks.areas import require_areas
from annotation.tasks.outcomes import close_surplus_verify_tasks
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Forbidden, Refused
from benchwright.model_settings.actions import find_model
from benchwright.models import Project, Role

MAX_VERIFIERS = 5
MAX_ENTRY_CONTROLS = 20
FOR_ADMINISTRATORS = {"fetch", "private_hosts"}


@transaction.atomic
def set_policy(actor: Actor, project: Project, **given: Any) -> Policy:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    policy = Policy.of(project)
    changes = {name: value for name, value in given.items() if value != getattr(policy, name)}
    if changes.keys() & FOR_ADMINISTRATORS and not actor.is_admin:
        raise Forbidden(_("Only an administrator can change which pages are fetched."))
    if not 1 <= changes.get("verifiers", 1) <= MAX_VERIFIERS:
        raise Refused(_("A reference has from 1 to %(most)d verifiers.") % {"most": MAX_VERIFIERS})
    if not all(0 <= changes.get(name, 0) <= 1 for name in ("controls", "second_verifier")):
        raise Refused(_("A share is from 0 to 1."))
    if changes.get("entry_controls", 0) > MAX_ENTRY_CONTROLS:
        message = _("A newcomer can be asked to pass at most %(most)d controls.")
        raise Refused(message % {"most": MAX_ENTRY_CONTROLS})
    if changes.get("model"):
        find_model(changes["model"])
    for name in ("needs_evidence", "needs_criteria"):
        require_areas(project, set(changes.get(name, [])) - set(getattr(policy, name)))
    require_checks(changes.get("blocking", []))
    if "private_hosts" in changes:
        changes["private_hosts"] = _clean_hosts(changes["private_hosts"])
    for name, value in changes.items():
        setattr(policy, name, value)
    if changes:
        policy.save()
        audit(actor, project, "policy.set", fields=sorted(changes))
    if "verifiers" in changes:
        close_surplus_verify_tasks(policy)
    return policy


def wants_more_verifiers(before: Policy, after: Policy) -> bool:
    return after.verifiers > before.verifiers or after.second_verifier > before.second_verifier


def lacks_controls(policy: Policy) -> bool:
    in_use = Control.objects.in_use().filter(project=policy.project)
    return bool(policy.controls or policy.entry_controls) and not in_use.exists()


def _clean_hosts(entries: Iterable[str]) -> list[str]:
    hosts = [entry.strip().lower() for entry in entries]
    wrong = [host for host in hosts if not is_host_or_network(host)]
    if wrong:
        message = _(
            "“%(entry)s” is not a host's name, an address or a network such as 10.1.0.0/16."
        )
        raise Refused(message % {"entry": wrong[0]})
    return hosts
