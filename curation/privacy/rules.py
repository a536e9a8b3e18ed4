"""A project's intake rules: changing them, and redacting text by them."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import regex
from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Refused
from benchwright.items.content import WORDING_FIELDS, ItemContent
from benchwright.models import Project, Role
from benchwright.text import PLACEHOLDER
from curation.language import LANGUAGES
from curation.models import IntakeRules
from curation.privacy.redaction import PatternTooSlow, Redactor

MAX_PATTERNS = 50
_MAX_PATTERN_CHARACTERS = 2000


@transaction.atomic
def configure(actor: Actor, project: Project, **changes: Any) -> IntakeRules:
    """The rules apply to what is imported from now on."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    rules = IntakeRules.of(project)
    changed = sorted(name for name, value in changes.items() if value != getattr(rules, name))
    for name in changed:
        setattr(rules, name, changes[name])
    _validate(rules)
    if changed:
        rules.save()
        audit(actor, project, "rules.change", changed=changed, redact=rules.redact)
    return rules


def parse_patterns(lines: list[str]) -> dict[str, str]:
    patterns: dict[str, str] = {}
    for line in lines:
        name, equals, pattern = line.partition("=")
        name = name.strip().upper()
        if not equals or name in patterns:
            raise Refused(_("Write each pattern as NAME=expression, and use each name once."))
        patterns[name] = pattern.strip()
    return patterns


def _validate(rules: IntakeRules) -> None:
    if len(rules.patterns) > MAX_PATTERNS:
        raise Refused(_("A project has at most %(most)d patterns.") % {"most": MAX_PATTERNS})
    for name, pattern in rules.patterns.items():
        if not PLACEHOLDER.fullmatch(f"[{name}]"):
            message = _("A pattern's name has 2 to 40 capital letters or _, unlike “%(name)s”.")
            raise Refused(message % {"name": name})
        if cause := _flaw_in(pattern):
            raise Refused(
                _("The pattern %(name)s cannot be used: %(cause)s.")
                % {"name": name, "cause": cause}
            )
    if unknown := [code for code in rules.languages if code not in LANGUAGES]:
        message = _("“%(code)s” is not one of the languages %(known)s.")
        raise Refused(message % {"code": unknown[0], "known": ", ".join(LANGUAGES)})
    if rules.min_length and rules.max_length and rules.min_length > rules.max_length:
        raise Refused(_("The shortest length is above the longest."))


def _flaw_in(pattern: str) -> str:
    # The engine unrolls counted repeats as it compiles them.
    size = len(pattern) * math.prod(
        max(1, int(count)) for count in re.findall(r"\)\{(\d{1,9})", pattern)
    )
    if len(pattern) > _MAX_PATTERN_CHARACTERS or size > 100_000 or re.search(r"\{\d{4}", pattern):
        return _("it is too large")
    try:
        return _("it matches empty text") if regex.compile(pattern).fullmatch("") else ""
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        return str(error)


def redactor_of(rules: IntakeRules) -> Redactor | None:
    return Redactor(rules.patterns, rules.allowed) if rules.redact else None


def cleaner_of(project: Project) -> Callable[[str], str]:
    """For text that has no original worth keeping, such as a rejected row."""
    return partial(_clean, redactor_of(IntakeRules.of(project)))


def reply_cleaner_of(project: Project) -> Callable[[ItemContent, str], str]:
    """Redacts a reply, except for values that a machine-checked item has itself.

    Otherwise the right answer would be checked as wrong.
    """
    rules = IntakeRules.of(project)
    redactor = redactor_of(rules)

    def clean(item: ItemContent, reply: str) -> str:
        cleaned = _clean(redactor, reply)
        if not redactor or cleaned == reply or item.needs_judge:
            return cleaned
        item_text = "\n".join(item.texts(WORDING_FIELDS))
        with suppress(PatternTooSlow):
            from_item = [words for _kind, words in redactor.finds(reply) if words in item_text]
            cleaned = _clean(Redactor(rules.patterns, [*rules.allowed, *from_item]), reply)
        return cleaned

    return clean


def _clean(redactor: Redactor | None, text: str) -> str:
    try:
        return redactor.redact(text, set()) if redactor else text
    except PatternTooSlow:
        return ""
