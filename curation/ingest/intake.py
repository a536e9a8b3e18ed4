"""What happens to a row between its file and the database: redaction, flags and screening."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from benchwright.items.content import LABEL_FIELDS, TEXT_FIELDS
from benchwright.items.history import message
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.text import opening, storable
from curation.ingest.parsing import QueryRow
from curation.ingest.screening import Filters, answers_the_assistant, screen
from curation.language import detect_language
from curation.models import IntakeRules, Reason
from curation.models.findings import ATTACHMENT_MISSING, USES_TOOLS
from curation.privacy.erased import ErasedQuestions
from curation.privacy.redaction import PatternTooSlow
from curation.privacy.rules import redactor_of
from curation.privacy.suspects import Suspect, find_suspects
from curation.readers.rows import Withheld

# The row's id is not redacted: `record` matches on it, and it goes to no model and no export.
_REDACTED = tuple(name for name in (*TEXT_FIELDS, *LABEL_FIELDS) if name != "history")
# What a machine checks an answer against.
KEY_FIELDS = ("reference", "payload")
_TRUNCATION_MARKER = "litellm_truncated"
# A system prompt is in every row, and a log of calls repeats each turn, so each is read once.
_REMEMBERED_MESSAGES = 2000


@dataclass(slots=True)
class AdmittedRow:
    row: QueryRow
    language: str
    # The reason to drop it, if a rule gives one.
    dropped: str
    redacted: list[str]
    original: dict[str, Any]
    findings: list[Suspect]


class _CheckedMessage(NamedTuple):
    redacted: str
    kinds: set[str]
    suspects: list[Suspect]


class Intake:
    def __init__(self, project: Project) -> None:
        rules = IntakeRules.of(project)
        self._redactor = redactor_of(rules)
        self._filters = Filters(rules.min_length, rules.max_length, rules.languages)
        self._erased = ErasedQuestions(project.erasures.values_list("key", flat=True)) or None
        self._check_message = lru_cache(maxsize=_REMEMBERED_MESSAGES)(self._checked_message)

    def admit(self, row: QueryRow, verbatim: Collection[str] = ()) -> AdmittedRow:
        """The `verbatim` fields are not redacted."""
        kinds: set[str] = set()
        given = row.content
        try:
            original = self._redact(row, kinds, verbatim)
            findings = self._admit_history(row, kinds, original) if given.history else []
        except PatternTooSlow as cause:
            raise Withheld(str(cause)) from None
        content = row.content
        question = content.question
        if self._erased and self._erased.has_any(given, content, reply=row.reply):
            raise Withheld(Notice("this question was erased from the project"))
        if row.has_attachment or row.tools:
            findings += request_flags(row)
        if _TRUNCATION_MARKER in question:
            findings.append(Suspect("truncated", _TRUNCATION_MARKER))
        if original and not content.needs_judge and original.keys() & KEY_FIELDS:
            findings.append(Suspect("key-redacted", ""))
        if self._redactor:
            text = content.posed
            if content.reference:
                text += f"\n\n{content.reference}"
            for criterion in content.criteria:
                text += f"\n\n{criterion['text']}"
            findings += find_suspects(text)
        if content.history:
            findings = list(dict.fromkeys(findings))
        language = detect_language(question)
        dropped = screen(question, language, self._filters)
        if content.history and dropped == Reason.GREETING and answers_the_assistant(content):
            dropped = ""
        return AdmittedRow(row, language, dropped, sorted(kinds), original, findings)

    def _admit_history(
        self, row: QueryRow, kinds: set[str], original: dict[str, Any]
    ) -> list[Suspect]:
        """Redact the row's history, add to `kinds` and `original`, and return what is flagged."""
        given = row.content.history
        checked = [self._check_message(each["content"]) for each in given]
        history = [
            message(each["role"], result.redacted)
            for each, result in zip(given, checked, strict=True)
        ]
        if self._erased:
            given, history = self._erased.without_their_turns(given, history)
            checked = [self._check_message(each["content"]) for each in given]
        kinds.update(*(result.kinds for result in checked))
        if history != given:
            original["history"] = given
        row.content = replace(row.content, history=history)
        return [suspect for result in checked for suspect in result.suspects]

    def _checked_message(self, text: str) -> _CheckedMessage:
        kinds: set[str] = set()
        suspects = []
        if self._redactor:
            text = self._redactor.redact(text, kinds)
            suspects = find_suspects(text)
        if _TRUNCATION_MARKER in text:
            suspects.append(Suspect("truncated", _TRUNCATION_MARKER))
        return _CheckedMessage(text, kinds, suspects)

    def _redact(self, row: QueryRow, kinds: set[str], verbatim: Collection[str]) -> dict[str, Any]:
        """Changes the row, and returns what the changed fields were."""
        if not self._redactor:
            return {}
        original = {}
        changes = {}
        for name in (*_REDACTED, "metadata"):
            value = row.metadata if name == "metadata" else getattr(row.content, name)
            if value and name not in verbatim:
                redacted = self._redactor.redact_value(value, kinds)
                if kinds and redacted != value:
                    original[name] = value
                    changes[name] = redacted
        if changes:
            row.metadata = changes.pop("metadata", row.metadata)
            row.content = replace(row.content, **changes)
        return original


def request_flags(row: QueryRow) -> list[Suspect]:
    """What the user's request had, and models will not get."""
    flags = []
    if row.has_attachment:
        flags.append(Suspect(ATTACHMENT_MISSING, ""))
    if row.tools:
        flags.append(Suspect(USES_TOOLS, storable(opening(", ".join(row.tools), 200))))
    return flags
