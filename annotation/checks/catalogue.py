"""The list of all checks."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from annotation.checks import evidence, kinds, reference
from annotation.checks.base import Check
from benchwright.errors import Refused
from benchwright.text import storable

# The most serious first, which is the order in which they are shown.
CHECKS: dict[str, Check] = {
    check.name: check()
    for check in (
        kinds.Incomplete,
        kinds.TestsNotRun,
        kinds.ReferenceFails,
        kinds.EmptyPasses,
        kinds.RepeatedOptions,
        evidence.EvidenceConflict,
        evidence.EvidenceWeak,
        evidence.EvidenceMissing,
        evidence.QuoteNotFound,
        evidence.QuoteGone,
        evidence.QuoteRepeats,
        reference.PersonalData,
        reference.UnchangedDraft,
        reference.Boilerplate,
        reference.CutOff,
        reference.WrongLanguage,
        reference.BrokenTex,
        reference.GoesStale,
        evidence.UrlInvalid,
        evidence.UrlPadded,
        evidence.PageUnreachable,
    )
}


def require_checks(names: Iterable[str]) -> None:
    """Raise `Refused` unless each is the name of a check."""
    if unknown := set(names) - CHECKS.keys():
        message = _("There is no check “%(name)s”; there are %(known)s.")
        raise Refused(message % {"name": storable(min(unknown)), "known": ", ".join(CHECKS)})
