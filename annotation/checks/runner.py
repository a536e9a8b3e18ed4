"""Running the checks, and keeping what they find."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.checks.base import CheckInput
from annotation.checks.catalogue import CHECKS, require_checks
from annotation.checks.evidence import EvidenceMissing
from annotation.checks.kinds import trial_findings
from annotation.models import Policy
from annotation.revisions.actions import text_of
from benchwright.access import Actor, audit
from benchwright.errors import Refused
from benchwright.models import Project
from curation.models import Finder, Finding, IntakeRules, Query, Revision, Stage
from curation.models.queries import QueryQuerySet
from curation.privacy.rules import redactor_of


@dataclass(frozen=True)
class Alert:
    """What one check found in one reference."""

    name: str
    label: str
    advice: str
    findings: list[Finding]
    blocking: bool
    required: bool

    @property
    def dismissed(self) -> bool:
        return not self.required and all(finding.dismissed_at for finding in self.findings)


class CheckRunner:
    def __init__(self, project: Project, policy: Policy | None = None) -> None:
        self.policy = policy or Policy.of(project)
        self._redactor = redactor_of(IntakeRules.of(project))

    def by_rules(self, revision: Revision) -> list[Finding]:
        """The revision need not be saved, and the findings are not."""
        labels = {revision.category, revision.subcategory}
        item = CheckInput(
            **revision.content.values(),
            needs_evidence=not labels.isdisjoint(self.policy.needs_evidence),
            from_model=revision.is_drafted or revision.verbatim,
            redactor=self._redactor,
        )
        checks = [check for check in CHECKS.values() if item.needs_judge or not check.of_prose]
        return [finding for check in checks for finding in check.find(item)]

    def inspect(self, query: Query, content: Revision, *, trial: bool = False) -> list[Finding]:
        """What the rules find, and what was stored about this very text. Dismissals are kept."""
        stored = findings_on(query)
        others = [
            f for f in stored if f.finder != Finder.RULE and text_of(f.revision) == text_of(content)
        ]
        if trial:
            others = [f for f in others if f.finder != Finder.TRIAL] + trial_findings(content)
        rules = [finding for finding in stored if finding.finder == Finder.RULE]
        return _carry_over(self.by_rules(content), rules, content) + others

    def alerts(self, findings: Iterable[Finding]) -> list[Alert]:
        grouped = defaultdict(list)
        for finding in findings:
            grouped[finding.name].append(finding)
        blocking = {EvidenceMissing.name, *self.policy.blocking}
        return [
            Alert(
                name,
                str(check.label),
                str(check.advice),
                grouped[name],
                check.required or name in blocking,
                check.required,
            )
            for name, check in CHECKS.items()
            if name in grouped
        ]

    def refuse_blocked(self, findings: Sequence[Finding], dismiss: Mapping[str, str]) -> None:
        require_checks(dismiss)
        if unmet := next((alert for alert in self.alerts(findings) if alert.required), None):
            note = unmet.findings[0].note
            raise Refused(f"{unmet.label}: {note}", result={"checks": [unmet.name]})
        standing = [
            alert
            for alert in self.alerts(findings)
            if alert.blocking and not (alert.dismissed or dismiss.get(alert.name, "").strip())
        ]
        if standing:
            message = _("Mend this first, or dismiss it with a reason: %(checks)s.")
            checks = "; ".join(f"{alert.label} ({alert.name})" for alert in standing)
            raise Refused(
                message % {"checks": checks}, result={"checks": [a.name for a in standing]}
            )


def findings_on(query: Query) -> list[Finding]:
    """What the checks have stored, whether or not it still applies."""
    return list(Finding.objects.filter(query=query).exclude(finder=""))


def open_checks(query: Query) -> list[str]:
    """Right after `keep_findings`."""
    findings = [each for each in findings_on(query) if each.revision_id == query.revision_id]
    return sorted({finding.name for finding in findings if not finding.dismissed_at})


def keep_findings(
    actor: Actor, query: Query, findings: Sequence[Finding], dismiss: Mapping[str, str]
) -> None:
    """Store what `inspect` gave for the query's current text. The caller holds the transaction."""
    stored = findings_on(query)
    for finding in findings:
        # An audit may have removed its row meanwhile.
        finding.pk = finding.pk if finding in stored else None
        reason = dismiss.get(finding.name, "").strip()
        if reason and not finding.dismissed_at:
            finding.dismissed_at = timezone.now()
            finding.dismissed_by = actor.user
            finding.reason = reason
            if finding.pk:
                finding.save(update_fields=["dismissed_at", "dismissed_by", "reason"])
            audit(actor, query.project, "finding.dismiss", query=query.pk, check=finding.name)
    _save(query, findings, stored)


def replace_findings(query: Query, finder: Finder, findings: Sequence[Finding]) -> None:
    """What one finder says now takes the place of what it said before."""
    earlier = [finding for finding in findings_on(query) if finding.finder == finder]
    _save(query, _carry_over(findings, earlier, query.current), earlier)


def _carry_over(
    findings: Sequence[Finding], stored: Sequence[Finding], content: Revision
) -> list[Finding]:
    """The same words keep their row, and with it their dismissal."""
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


def _save(query: Query, findings: Sequence[Finding], earlier: Sequence[Finding]) -> None:
    # A dismissed one stays, as a record, and in case an edit brings its words back.
    if gone := {f.pk for f in earlier if not f.dismissed_at} - {f.pk for f in findings}:
        Finding.objects.filter(pk__in=gone).delete()
    for finding in findings:
        finding.project_id = query.project_id
        finding.query = query
        finding.revision = query.current
        # It was read before the transaction, and may have been dismissed since.
        finding.save(update_fields=["revision", "marks", "note"] if finding.pk else None)


def in_scope(project: Project, options: Mapping[str, Any]) -> QueryQuerySet:
    """The kept queries that have a reference; with `after`, those submitted since that revision."""
    queries = project.queries.kept().exclude(revision__reference_origin="")
    if "after" in options:
        return queries.filter(stage=Stage.VERIFY, touched=True, revision__gt=options["after"])
    return queries
