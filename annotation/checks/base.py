"""What a check is. To add one, subclass `Check` and list it in `catalogue.CHECKS`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from annotation.checks.grid import GridRow
from annotation.checks.text.readings import Readings
from annotation.checks.text.support import EvidenceSupport
from annotation.checks.text.terms import Span
from benchwright.items.content import ItemContent
from curation.models import Finder, Finding
from curation.privacy.redaction import Redactor

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_MAX_MARKS = 30


@dataclass(frozen=True, kw_only=True)
class CheckInput(ItemContent):
    """An item, stored or still being typed, with all that the checks need to know."""

    needs_evidence: bool = False
    needs_criteria: bool = False
    # What a model has said so far of who meets its criteria.
    grid: Sequence[GridRow] = ()
    # Whether the reference is, word for word, what a model said.
    from_model: bool = False
    redactor: Redactor | None = None
    readings: Readings = field(default_factory=Readings)
    # For each quote that cites the project's library: whether its document has it.
    in_library: Mapping[str, bool] = field(default_factory=dict)

    @cached_property
    def quotes(self) -> list[str]:
        return [each["quote"] for each in self.evidences if each["quote"].strip()]

    @cached_property
    def support(self) -> EvidenceSupport | None:
        """How far the quotes support the reference. None if there is nothing to compare."""
        if self.needs_judge and self.quotes and self.reference.strip():
            return EvidenceSupport(self.question, self.reference, self.quotes)
        return None


class Check:
    name: ClassVar[str]
    label: ClassVar[StrOrPromise]
    # What to do about it.
    advice: ClassVar[StrOrPromise]
    # A required check always blocks a submission, and cannot be dismissed.
    required: ClassVar[bool] = False
    # It reads the reference as sentences, so it is skipped for a key or for code.
    prose_only: ClassVar[bool] = False
    # How much an open finding adds to the reference's doubt, from 0 to 1.
    doubt: ClassVar[float] = 0

    def find(self, item: CheckInput) -> Iterator[Finding]:
        """Yield unsaved findings. A check that needs a model, a fetch or a test yields none."""
        yield from ()

    def finding(self, words: str = "", note: str = "", finder: Finder = Finder.RULE) -> Finding:
        return Finding(name=self.name, finder=finder, words=words, note=note)

    def finding_at(
        self,
        reference: str,
        spans: Sequence[Span],
        note: str = "",
        finder: Finder = Finder.RULE,
    ) -> Finding:
        """A finding that highlights these spans of the reference."""
        spans = spans[:_MAX_MARKS]
        words = " · ".join(dict.fromkeys(reference[start:end] for start, end in spans))
        finding = self.finding(words, note, finder)
        finding.marks = [list(span) for span in spans]
        return finding
