"""A reference's doubt. It is not stored, so a dismissed or mended check counts at once."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.bulk import among
from benchwright.database.locks import lock_project
from benchwright.errors import Refused
from benchwright.judging.votes import doubt_from
from benchwright.models import JobState, Project, Role
from curation.doubt.votes import current_votes
from curation.models import Finding, Origin, PanelVote, Query
from curation.models.findings import DOUBTS, LABELS, SUSPECT_REFERENCE

# From here on, a set's checklist names it.
DOUBTFUL = 0.3
# Below this, nothing speaks against it.
WORTH_A_LOOK = 0.05


@dataclass
class Doubt:
    vote: PanelVote | None = None
    # The names of the open ones that bear on whether it is right.
    checks: set[str] = field(default_factory=set)

    @property
    def value(self) -> float:
        """From 0 to 1: each reason takes its share of the trust that the others leave."""
        reasons = [DOUBTS[name] for name in self.checks]
        if self.vote and not self.vote.overruled:
            # A draft is one more model's word, so it is in doubt even if the others differ too.
            least = DOUBTFUL * self.vote.rejects_draft
            reasons.append(max(least, doubt_from(self.vote.margin, self.vote.suspicion)))
        return round(1 - math.prod(1 - reason for reason in reasons), 4)

    @property
    def reasons(self) -> list[str]:
        reasons = []
        vote = self.vote
        if vote and vote.opposing and not vote.overruled:
            message = _(
                "Of %(voters)d models, %(against)d agree on another answer (%(names)s), and "
                "%(for)d on the reference."
            )
            counts = {"against": len(vote.opposing), "for": len(vote.supporting)}
            reasons.append(
                message % {"voters": vote.voters, "names": ", ".join(vote.opposing), **counts}
            )
        elif vote and vote.rejects_draft and not vote.overruled:
            reasons.append(_("No model of the panel agrees with this draft."))
        heaviest_first = sorted(self.checks, key=lambda name: (-DOUBTS[name], name))
        return [*reasons, *(str(LABELS[name]) for name in heaviest_first)]


def doubts_of(project: Project, ids: Collection[int]) -> dict[int, Doubt]:
    """A query is left out if it has no reference, or nothing has looked at it yet."""
    chosen = Q(query__in=among(list(ids)))
    checked = Q(revision__origin=Origin.PERSON, revision__labels_only=False)
    audits = project.jobs.filter(stage="audit", state=JobState.DONE)
    if audited := next((job for job in audits[:20] if not job.options["sample"]), None):
        checked |= Q(revision__created_at__lte=audited.created_at)
    queries = Query.objects.filter(checked, pk__in=among(list(ids))).order_by()
    clean = queries.exclude(revision__reference_origin="").values_list("pk", flat=True)
    return {pk: Doubt() for pk in clean} | _with_reasons(project, chosen, chosen)


def most_doubtful(project: Project, among_queries: Q | None = None) -> dict[int, Doubt]:
    """The kept references against which anything speaks, in order. The filter is on `query`."""
    chosen = Q(query__dropped="") & (among_queries or Q())
    # Even in the most suspect category, a lower margin is not worth a look.
    doubts = _with_reasons(project, chosen, chosen & Q(margin__gt=-0.75))
    ranked = sorted((-doubt.value, pk) for pk, doubt in doubts.items() if doubt.reasons)
    return {pk: doubts[pk] for value, pk in ranked if -value >= WORTH_A_LOOK}


@transaction.atomic
def clear_doubt(actor: Actor, query: Query, reason: str) -> None:
    """A curator has found the reference right, whatever the panel and the checks say."""
    lock_project(query.project)
    project = query.project
    require(actor, project, Role.CURATOR)
    if not reason.strip():
        raise Refused(_("Say why the reference is right."))
    current_votes(project).filter(query=query).update(overruled=True)
    findings = query.findings.filter(name__in=[*DOUBTS, SUSPECT_REFERENCE]).open()
    # A failing test is a fact, and no doubt.
    ids = list(findings.exclude(finder="trial").values_list("pk", flat=True))
    Finding.objects.filter(pk__in=ids).update(
        dismissed_at=timezone.now(), dismissed_by=actor.user, reason=reason.strip()
    )
    audit(actor, project, "doubt.clear", query=query.pk)


def _with_reasons(project: Project, of_findings: Q, of_votes: Q) -> dict[int, Doubt]:
    doubts = {vote.query_id: Doubt(vote) for vote in current_votes(project).filter(of_votes)}
    findings = Finding.objects.filter(of_findings, project=project, name__in=DOUBTS).open()
    for query, name in findings.order_by().values_list("query", "name"):
        doubts.setdefault(query, Doubt()).checks.add(name)
    return doubts
