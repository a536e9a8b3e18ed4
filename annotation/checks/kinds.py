"""The checks on items that need no judge: short answers, multiple choice and code."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from annotation.checks.base import Check, CheckInput
from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS, is_checkable
from benchwright.items.kinds.base import Content
from curation.models import Finder, Finding


class Incomplete(Check):
    name = "item-incomplete"
    label = _("No reply could be checked against it")
    advice = _("Give it all that its kind needs.")
    required = True

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if flaw := ITEM_KINDS[item.kind].flaw(item):
            yield self.finding(note=flaw)


class _RaisedByKind(Check):
    """A check whose findings come from the `faults` method of the item's kind."""

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for name, words in ITEM_KINDS[item.kind].faults(item):
            if name == self.name:
                yield self.finding(words)


class RepeatedOptions(_RaisedByKind):
    name = "repeated-options"
    label = _("Two options are the same")
    advice = _("Change one of them, or take it out.")
    doubt = 0.2


class ReferenceFails(Check):
    name = "reference-fails"
    label = _("The reference does not pass its tests")
    advice = _("Mend the solution or the tests.")
    doubt = 0.9
    required = True


class EmptyPasses(Check):
    name = "empty-passes"
    label = _("An empty solution passes the tests")
    advice = _("The tests must call the solution.")
    doubt = 0.9
    required = True


class TestsNotRun(Check):
    name = "tests-not-run"
    label = _("The tests could not be run")
    advice = _("An administrator must mend the sandbox, or add the library to it.")
    required = True


def trial_findings(content: Content) -> list[Finding]:
    """Run the item's own tests. That takes seconds, so call it outside any transaction."""
    if not is_checkable(content) or not content.reference.strip():
        return []
    try:
        trials = ITEM_KINDS[content.kind].trials(content)
    except Refused as refusal:
        return [Finding(name=TestsNotRun.name, finder=Finder.TRIAL, note=str(refusal))]
    return [
        Finding(name=trial.fault, finder=Finder.TRIAL, note=trial.checked.reason)
        for trial in trials
        if trial.fault
    ]
