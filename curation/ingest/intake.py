"""What happens to a row between its file and the database: redaction, flags and screening."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from benchwright.items.content import LABEL_FIELDS, TEXT_FIELDS
from benchwright.models import Project
from benchwright.notices import Notice
from curation.ingest.parsing import QueryRow
from curation.ingest.screening import Filters, screen
from curation.language import detect_language
from curation.models import IntakeRules
from curation.privacy.redaction import PatternTooSlow
from curation.privacy.rules import erasure_key, redactor_of
from curation.privacy.suspects import Suspect, find_suspects
from curation.readers.rows import Withheld

# The row's id is not redacted: `record` matches on it, and it goes to no model and no export.
_REDACTED = (*TEXT_FIELDS, *LABEL_FIELDS)
# What a machine checks an answer against.
KEY_FIELDS = ("reference", "payload")
_TRUNCATION_MARKER = "litellm_truncated"


@dataclass(slots=True)
class AdmittedRow:
    row: QueryRow
    language: str
    # The reason to drop it, if a rule gives one.
    dropped: str
    redacted: list[str]
    original: dict[str, Any]
    findings: list[Suspect]


class Intake:
    def __init__(self, project: Project) -> None:
        rules = IntakeRules.of(project)
        self._redactor = redactor_of(rules)
        self._filters = Filters(rules.min_length, rules.max_length, rules.languages)
        self._erased = set(project.erasures.values_list("key", flat=True))

    def admit(self, row: QueryRow, verbatim: Collection[str] = ()) -> AdmittedRow:
        """The `verbatim` fields are not redacted."""
        kinds: set[str] = set()
        given = row.content
        original = self._redact(row, kinds, verbatim)
        content = row.content
        question = content.question
        if self._erased:
            texts = {given.own_words, content.own_words, question}
            if self._erased & {*map(erasure_key, texts)}:
                raise Withheld(Notice("this question was erased from the project"))
        findings = []
        if _TRUNCATION_MARKER in question:
            findings.append(Suspect("truncated", _TRUNCATION_MARKER))
        if not content.needs_judge and original.keys() & KEY_FIELDS:
            findings.append(Suspect("key-redacted", ""))
        if self._redactor:
            text = content.posed
            if content.reference:
                text += f"\n\n{content.reference}"
            findings += find_suspects(text)
        language = detect_language(question)
        dropped = screen(question, language, self._filters)
        return AdmittedRow(row, language, dropped, sorted(kinds), original, findings)

    def _redact(self, row: QueryRow, kinds: set[str], verbatim: Collection[str]) -> dict[str, Any]:
        """Changes the row, and returns what the changed fields were."""
        if not self._redactor:
            return {}
        given = row.content.values(_REDACTED)
        given["metadata"] = row.metadata
        changes = {}
        for name, value in given.items():
            if value and name not in verbatim:
                try:
                    redacted = self._redactor.redact_value(value, kinds)
                except PatternTooSlow as cause:
                    raise Withheld(str(cause)) from None
                if kinds and redacted != value:
                    changes[name] = redacted
        original = {name: given[name] for name in changes}
        if changes:
            row.metadata = changes.pop("metadata", row.metadata)
            row.content = replace(row.content, **changes)
        return original
