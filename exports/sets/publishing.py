"""Changing a project's settings for approval and for the data card."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.models import Project, Role
from benchwright.text import is_web_url
from exports.models import Publishing
from exports.sets.checklist import require_entries

MAX_APPROVERS = 10
SETTINGS = (
    "approvers",
    "required",
    "description",
    "licence",
    "creator",
    "url",
    "name_people",
    "card_language",
    "metadata",
)


@transaction.atomic
def set_publishing(actor: Actor, project: Project, **given: Any) -> Publishing:
    """Releases keep the cards that they have."""
    lock_curating(project)
    require(actor, project, Role.CURATOR)
    publishing = Publishing.of(project)
    changes = {name: value for name, value in given.items() if value != getattr(publishing, name)}
    if not 1 <= changes.get("approvers", 1) <= MAX_APPROVERS:
        raise Refused(_("A set has from 1 to %(most)d approvers.") % {"most": MAX_APPROVERS})
    if changes.get("url") and not is_web_url(changes["url"]):
        raise Refused(
            _("Give an address that begins with http:// or https://, or leave the URL empty.")
        )
    require_entries(changes.get("required", []))
    for name, value in changes.items():
        setattr(publishing, name, value)
    try:
        publishing.clean_fields(exclude=["required", "metadata"])
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{name}: {messages[0]}") from None
    if changes:
        publishing.save()
        audit(actor, project, "publishing.set", fields=sorted(changes))
    return publishing
