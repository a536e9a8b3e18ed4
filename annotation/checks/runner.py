"""Running the checks on a reference, storing their findings, and grouping those for display."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.checks.base import CheckInput
from annotation.checks.catalogue import ASKED_BY_POLICY, CHECKS, require_checks
from annotation.checks.grid import stored_grid
from annotation.checks.kinds import trial_findings
from annotation.checks.readings import claims_of, request_readings, stored_readings
from annotation.checks.text.readings import Readings
from annotation.evidence.library import quotes_in_library
from annotation.models import Policy
from annotation.revisions.actions import text_of
from benchwright.access import Actor, audit
from benchwright.entailment import Pair
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.notices import labelled, worded
from curation.models import Finder, Finding, IntakeRules, Query, Revision, Stage
from curation.models.queries import QueryQuerySet
from curation.privacy.rules import redactor_of

# The finders of `run_rules`.
QUICK = (Finder.RULE, Finder.NLI)
WAITING = "waiting"
NO_MODEL = "no model"


@dataclass(frozen=True)
class Alert:
    """All the findings of one check on one reference, as the editor shows them."""

    name: str
    label: str
    advice: str
    findings: list[Finding]
    # It must be mended or dismissed before a submission.
    blocking: bool
    # It cannot be dismissed.
    required: bool

    @property
    def dismissed(self) -> bool:
        return not self.required and all(finding.dismissed_at for finding in self.findings)


class CheckRunner:
    """Runs the checks under one project's policy."""

    def __init__(self, project: Project, policy: Policy | None = None) -> None:
        self.policy = policy or Policy.of(project)
        # What became of the claims that it asked a worker to read: "", WAITING or NO_MODEL.
        self.reading = ""
        self._unread: list[Pair] = []
        self._project = project
        self._redactor = redactor_of(IntakeRules.of(project))

    def run_rules(self, revision: Revision) -> list[Finding]:
        """Run the checks that need not wait for a model, a fetch or a test. No finding is saved.

        They use what the NLI model has read already. `request_readings` asks for the rest.
        """
        content = revision.content
        claims = claims_of(content)
        found = stored_readings(self._project, [claim.pair for claim in claims])
        self._unread = [claim.pair for claim in claims if claim.pair not in found]
        labels = {revision.category, revision.subcategory}
        item = CheckInput(
            **content.values(),
            readings=Readings(claims, found),
            in_library=quotes_in_library(self._project.pk, content.evidences),
            needs_evidence=not labels.isdisjoint(self.policy.needs_evidence),
            needs_criteria=not labels.isdisjoint(self.policy.needs_criteria),
            grid=stored_grid(self._project, revision),
            from_model=revision.is_drafted or revision.verbatim,
            redactor=self._redactor,
        )
        checks = [check for check in CHECKS.values() if item.needs_judge or not check.prose_only]
        return [finding for check in checks for finding in check.find(item)]

    def request_readings(self, query_id: int | None) -> None:
        """Have a worker read what the last `run_rules` lacked, and then check this query again.

        Ask in the transaction that stores a text, or the worker might check the one before it.
        """
        if self._unread:
            is_asked = request_readings(self._project, self._unread, query_id)
            self.reading = WAITING if is_asked else NO_MODEL

    def check_again(self, queries: Iterable[Query]) -> None:
        """Store what `run_rules` finds now. The caller holds the transaction."""
        for query in queries:
            replace_findings(query, QUICK, self.run_rules(query.current))

    def findings_for(
        self, query: Query, content: Revision, *, trial: bool = False
    ) -> list[Finding]:
        """Run the rules on `content`, and add what slower checks have stored about the same text.

        With `trial`, the item's tests are run too. A finding that was dismissed stays so.
        """
        stored = stored_findings(query)
        from_rules = [finding for finding in stored if finding.finder in QUICK]
        others = [
            finding
            for finding in stored
            if finding.finder not in QUICK and text_of(finding.revision) == text_of(content)
        ]
        if trial:
            others = [finding for finding in others if finding.finder != Finder.TRIAL]
            others += trial_findings(content)
        return _reuse_rows(self.run_rules(content), from_rules, content) + others

    def alerts(self, findings: Iterable[Finding]) -> list[Alert]:
        grouped = defaultdict(list)
        for finding in findings:
            grouped[finding.name].append(finding)
        blocking = {*ASKED_BY_POLICY, *self.policy.blocking}
        return [
            Alert(
                name=name,
                label=str(check.label),
                advice=str(check.advice),
                findings=grouped[name],
                blocking=check.required or name in blocking,
                required=check.required,
            )
            for name, check in CHECKS.items()
            if name in grouped
        ]

    def refuse_blocked(self, findings: Sequence[Finding], dismiss: Mapping[str, str]) -> None:
        """Raise `Refused` if a blocking check is open. `dismiss` has reasons, by check name."""
        require_checks(dismiss)
        alerts = self.alerts(findings)
        for alert in alerts:
            if alert.required:
                note = alert.findings[0].note
                raise Refused(labelled(alert.label, worded(note)), result={"checks": [alert.name]})
        blockers = [
            alert
            for alert in alerts
            if alert.blocking and not (alert.dismissed or dismiss.get(alert.name, "").strip())
        ]
        if blockers:
            message = _("Mend this first, or dismiss it with a reason: %(checks)s.")
            labels = "; ".join(f"{alert.label} ({alert.name})" for alert in blockers)
            names = [alert.name for alert in blockers]
            raise Refused(message % {"checks": labels}, result={"checks": names})


def in_scope(project: Project, options: Mapping[str, Any]) -> QueryQuerySet:
    """The kept queries with a reference or criteria; with `after`, those submitted since."""
    queries = project.queries.kept().exclude(
        revision__reference_origin="", revision__criteria_origin=""
    )
    if "after" in options:
        return queries.filter(stage=Stage.VERIFY, touched=True, revision__gt=options["after"])
    return queries


def stored_findings(query: Query) -> list[Finding]:
    """What the checks have stored, whether or not it still applies."""
    return [finding for finding in Finding.objects.filter(query=query.pk) if finding.finder]


def open_checks(query: Query) -> list[str]:
    """The names of the checks that have an undismissed finding on the current revision."""
    findings = Finding.objects.filter(query=query.pk, revision=query.revision_id, dismissed_at=None)
    return sorted({name for name, finder in findings.values_list("name", "finder") if finder})


def save_findings(
    actor: Actor, query: Query, findings: Sequence[Finding], dismiss: Mapping[str, str]
) -> None:
    """Store what `findings_for` gave for the query's current text, and dismiss as asked.

    The caller holds the transaction.
    """
    stored = stored_findings(query)
    for finding in findings:
        if finding not in stored:
            # It is new, or an audit has deleted its row meanwhile.
            finding.pk = None
        reason = dismiss.get(finding.name, "").strip()
        if reason and not finding.dismissed_at:
            finding.dismissed_at = timezone.now()
            finding.dismissed_by = actor.user
            finding.reason = reason
            if finding.pk:
                finding.save(update_fields=["dismissed_at", "dismissed_by", "reason"])
            audit(actor, query.project, "finding.dismiss", query=query.pk, check=finding.name)
    _store(query, findings, stored)


def replace_findings(
    query: Query, finders: Collection[Finder], findings: Sequence[Finding]
) -> None:
    """Replace the query's stored findings from these finders."""
    earlier = [finding for finding in stored_findings(query) if finding.finder in finders]
    _store(query, _reuse_rows(findings, earlier, query.current), earlier)


def _reuse_rows(
    findings: Sequence[Finding], stored: Sequence[Finding], content: Revision
) -> list[Finding]:
    """Swap each finding for the stored row about the same words, so that a dismissal lasts."""
    earlier = {
        (finding.name, finding.words): finding
        for finding in stored
        # One that quotes no words is about the whole reference.
        if finding.words or finding.revision.reference == content.reference
    }
    distinct = {(finding.name, finding.words): finding for finding in findings}
    for key, finding in distinct.items():
        if row := earlier.get(key):
            row.marks = finding.marks
            row.note = finding.note
    return [earlier.get(key, finding) for key, finding in distinct.items()]


def _store(query: Query, findings: Sequence[Finding], earlier: Sequence[Finding]) -> None:
    # A dismissed one stays, as a record, and in case an edit brings its words back.
    undismissed = {finding.pk for finding in earlier if not finding.dismissed_at}
    gone = undismissed - {finding.pk for finding in findings}
    if gone:
        Finding.objects.filter(pk__in=gone).delete()
    for finding in findings:
        finding.project_id = query.project_id
        finding.query = query
        finding.revision = query.current
        # A stored row was read before the transaction. Writing all of its fields could undo a
        # dismissal made since.
        finding.save(update_fields=["revision", "marks", "note", "notices"] if finding.pk else None)
