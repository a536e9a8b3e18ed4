"""What a check is. To add one, subclass `Check` and list it in `catalogue.CHECKS`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from annotation.checks.text.support import EvidenceSupport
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
    # Whether the reference is, word for word, what a model said.
    from_model: bool = False
    redactor: Redactor | None = None

    @cached_property
    def quotes(self) -> list[str]:
        return [each["quote"] for each in self.evidences if each["quote"].strip()]

    @cached_property
    def support(self) -> EvidenceSupport | None:
        both = self.needs_judge and self.quotes and self.reference.strip()
        return EvidenceSupport(self.question, self.reference, self.quotes) if both else None


class Check:
    name: ClassVar[str]
    label: ClassVar[StrOrPromise]
    # What to do about it.
    advice: ClassVar[StrOrPromise]
    # It blocks, and no reason dismisses it.
    required: ClassVar[bool] = False
    # It reads the reference as sentences, which it is only where a judge scores the answers.
    of_prose: ClassVar[bool] = False

    def find(self, item: CheckInput) -> Iterator[Finding]:
        """Unsaved. A check that only a model or a fetch can raise finds nothing here."""
        yield from ()

    def finding(self, words: str = "", note: str = "", finder: Finder = Finder.RULE) -> Finding:
        return Finding(name=self.name, finder=finder, words=words, note=note)

    def marking(
        self,
        reference: str,
        spans: Sequence[tuple[int, int]],
        note: str = "",
        finder: Finder = Finder.RULE,
    ) -> Finding:
        spans = spans[:_MAX_MARKS]
        words = " · ".join(dict.fromkeys(reference[start:end] for start, end in spans))
        finding = self.finding(words, note, finder)
        finding.marks = [list(span) for span in spans]
        return finding
