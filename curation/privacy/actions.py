from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import NotFound, Refused
from benchwright.items.history import SYSTEM
from benchwright.models import Role
from curation.models import Finding, HistoryEntry, Original, Query
from curation.models.findings import USES_TOOLS


@transaction.atomic
def view_original(actor: Actor, query: Query) -> dict[str, Any]:
    """The fields that redaction changed, as the file had them. Each look is recorded."""
    lock_project(query.project)
    require(actor, query.project, Role.CURATOR)
    original = Original.objects.filter(query=query).first()
    if original is None:
        message = _("Query %(id)d has no original: nothing was replaced, or it was purged.")
        raise NotFound(message % {"id": query.pk})
    audit(actor, query.project, "query.view_original", query=query.pk)
    return original.fields


@transaction.atomic
def dismiss_finding(actor: Actor, finding: Finding, reason: str = "") -> None:
    """A flag on a system prompt or on tools is dismissed for all the queries that share them."""
    lock_project(finding.project)
    require(actor, finding.project, Role.CURATOR)
    if finding.finder and not reason.strip():
        raise Refused(_("Say why the check does not apply."))
    undismissed = _with_its_repeats(finding).filter(dismissed_at=None)
    if undismissed.update(
        dismissed_at=timezone.now(), dismissed_by=actor.user, reason=reason.strip()
    ):
        audit(actor, finding.project, "finding.dismiss", query=finding.query_id, check=finding.name)


def _with_its_repeats(finding: Finding) -> QuerySet[Finding]:
    alike = finding.project.findings.filter(name=finding.name, words=finding.words, finder="")
    if finding.name == USES_TOOLS:
        return alike
    chosen = Q(pk=finding.pk)
    if finding.words:
        prompts = HistoryEntry.objects.filter(
            history__in=Query.objects.filter(pk=finding.query_id).values(
                "revision__stored_history"
            ),
            message__role=SYSTEM,
            message__content__contains=finding.words,
        )
        sharing = HistoryEntry.objects.filter(message__in=prompts.values("message"))
        repeats = alike.filter(query__revision__stored_history__in=sharing.values("history"))
        chosen |= Q(pk__in=repeats.values("pk"))
    return Finding.objects.filter(chosen)
