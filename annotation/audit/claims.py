"""The part of an audit in which a model reads each claim."""

from collections.abc import Callable
from functools import cached_property

from annotation.checks.evidence import EvidenceConflict, EvidenceWeak
from annotation.checks.runner import in_scope, replace_findings
from annotation.checks.text import claims
from benchwright.items.messages import Messages
from benchwright.judging import templates
from curation.inference.calls import Reader
from curation.inference.one_model import OneModelJob
from curation.inference.prompts import language_of
from curation.inference.requests import ModelRequest
from curation.models import Finder, Finding, Prompt, Purpose, Query
from curation.models.queries import QueryQuerySet
from curation.privacy.rules import cleaner_of


class ReadClaims(OneModelJob):
    """Asks a model whether the quotes support each claim, and stores what it finds."""

    purpose = Purpose.CLAIMS
    outcomes = ("read",)

    def candidates(self) -> QueryQuerySet:
        return in_scope(self.project, self.options).exclude(revision__evidences=[])

    def request_for(self, query: Query, prompt: Prompt) -> ModelRequest:
        content = query.current
        texts = {
            "question": content.question,
            "reference": content.reference,
            "evidence": "\n".join(f"- {each['quote']}" for each in content.evidences),
        }
        # Text that annotators typed was never redacted by an import, so redact it here.
        material = {name: claims.defuse(self._clean(text)) for name, text in texts.items()}
        messages = Messages.from_user(templates.render(prompt.text, {}, **material))
        reminder = claims.REMINDERS[language_of(query)]
        return ModelRequest(self.purpose, query, messages, read=Reader("claims"), reminder=reminder)

    def apply(self, query: Query, reply: str) -> str:
        checks = {claims.CONTRADICTED: EvidenceConflict(), claims.UNSUPPORTED: EvidenceWeak()}
        reference = query.current.reference
        findings: list[Finding] = []
        for claim in claims.parse_claims(reply):
            if check := checks.get(claim.verdict):
                start = reference.find(claim.words) if claim.words else -1
                finding = check.finding(claim.words, claim.why, Finder.MODEL)
                finding.marks = [[start, start + len(claim.words)]] if start >= 0 else []
                findings.append(finding)
        replace_findings(query, [Finder.MODEL], findings)
        return "read"

    @cached_property
    def _clean(self) -> Callable[[str], str]:
        return cleaner_of(self.project)
