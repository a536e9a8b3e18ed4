from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import NotFound, Refused
from benchwright.models import Role
from curation.models import Finding, Original, Query


@transaction.atomic
def view_original(actor: Actor, query: Query) -> dict[str, Any]:
    """The fields that redaction changed, as the file had them. Each look is recorded."""
    require(actor, query.project, Role.CURATOR)
    original = Original.objects.filter(query=query).first()
    if original is None:
        message = _("Query %(id)d has no original: nothing was replaced, or it was purged.")
        raise NotFound(message % {"id": query.pk})
    audit(actor, query.project, "query.view_original", query=query.pk)
    return dict(original.content)


@transaction.atomic
def dismiss_finding(actor: Actor, finding: Finding, reason: str = "") -> None:
    require(actor, finding.project, Role.CURATOR)
    if finding.finder and not reason.strip():
        raise Refused(_("Say why the check does not apply."))
    undismissed = Finding.objects.filter(pk=finding.pk, dismissed_at=None)
    if undismissed.update(
        dismissed_at=timezone.now(), dismissed_by=actor.user, reason=reason.strip()
    ):
        audit(actor, finding.project, "finding.dismiss", query=finding.query_id, check=finding.name)
