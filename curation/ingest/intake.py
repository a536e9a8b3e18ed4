"""What happens to a row between its file and the database: redaction, flags and screening."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from benchwright.judging.kinds import OPEN, own_words, pose
from benchwright.models import Project
from curation.ingest.language import detect_language
from curation.ingest.parsing import QueryRow
from curation.ingest.screening import Filters, screen
from curation.models import IntakeRules
from curation.privacy.keys import erasure_key
from curation.privacy.redaction import PatternTooSlow
from curation.privacy.rules import redactor_of
from curation.privacy.suspects import find_suspects
from curation.readers.rows import Withheld

# The id is not among them: `record` matches on it, and it goes to no model and no export.
_REDACTED = ("question", "reference", "evidences", "category", "subcategory", "metadata", "payload")
_CUT_MARK = "litellm_truncated"


@dataclass(slots=True)
class Admitted:
    row: QueryRow
    language: str
    # The reason to drop it, if a rule gives one.
    dropped: str
    redacted: list[str]
    original: dict[str, Any]
    findings: list[tuple[str, str]]


class Intake:
    def __init__(self, project: Project) -> None:
        rules = IntakeRules.of(project)
        self._redactor = redactor_of(rules)
        self._filters = Filters(rules.min_length, rules.max_length, rules.languages)
        self._erased = set(project.erasures.values_list("key", flat=True))

    def admit(self, row: QueryRow, verbatim: Collection[str] = ()) -> Admitted:
        """The `verbatim` fields are not redacted."""
        kinds: set[str] = set()
        given = own_words(row.question, row.kind, row.payload)
        original = self._redact(row, kinds, verbatim)
        question = row.question
        if self._erased:
            texts = {given, own_words(question, row.kind, row.payload), question}
            if self._erased & {*map(erasure_key, texts)}:
                raise Withheld("this question was erased from the project")
        findings = [("truncated", _CUT_MARK)] if _CUT_MARK in question else []
        if row.kind != OPEN and original.keys() & {"reference", "payload"}:
            findings.append(("key-redacted", ""))
        if self._redactor:
            posed = pose(question, row.kind, row.payload)
            findings += find_suspects(f"{posed}\n\n{row.reference}" if row.reference else posed)
        language = detect_language(question)
        dropped = screen(question, language, self._filters)
        return Admitted(row, language, dropped, sorted(kinds), original, findings)

    def _redact(self, row: QueryRow, kinds: set[str], verbatim: Collection[str]) -> dict[str, Any]:
        """Changes the row, and returns what the changed fields were."""
        original = {}
        for name in _REDACTED:
            if self._redactor and name not in verbatim and (value := getattr(row, name)):
                try:
                    redacted = self._redactor.redact_value(value, kinds)
                except PatternTooSlow as cause:
                    raise Withheld(str(cause)) from None
                if kinds and redacted != value:
                    original[name] = value
                    setattr(row, name, redacted)
        return original
