"""Changing a project's rules for writing and verifying."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.checks.catalogue import require_checks
from annotation.evidence.addresses import is_host_or_network
from annotation.models import Policy
from annotation.tasks.areas import require_areas
from annotation.tasks.outcomes import close_surplus_verify_tasks
from benchwright.access import Actor, audit, require
from benchwright.errors import Forbidden, Refused
from benchwright.model_settings.actions import find_model
from benchwright.models import Project, Role

MAX_VERIFIERS = 5
FOR_ADMINISTRATORS = {"fetch", "private_hosts"}


@transaction.atomic
def set_policy(actor: Actor, project: Project, **given: Any) -> Policy:
    require(actor, project, Role.CURATOR)
    policy = Policy.of(project)
    changes = {name: value for name, value in given.items() if value != getattr(policy, name)}
    if changes.keys() & FOR_ADMINISTRATORS and not actor.is_admin:
        raise Forbidden(_("Only an administrator can change which pages are fetched."))
    if not 1 <= changes.get("verifiers", 1) <= MAX_VERIFIERS:
        raise Refused(_("A reference has from 1 to %(most)d verifiers.") % {"most": MAX_VERIFIERS})
    if changes.get("model"):
        find_model(changes["model"])
    require_areas(project, set(changes.get("needs_evidence", [])) - set(policy.needs_evidence))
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


def _clean_hosts(entries: Iterable[str]) -> list[str]:
    hosts = [entry.strip().lower() for entry in entries]
    wrong = [host for host in hosts if not is_host_or_network(host)]
    if wrong:
        message = _(
            "“%(entry)s” is not a host's name, an address or a network such as 10.1.0.0/16."
        )
        raise Refused(message % {"entry": wrong[0]})
    return hosts
