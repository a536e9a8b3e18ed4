"""The list of all checks."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from annotation.checks import criteria, evidence, kinds, reference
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
        criteria.CriteriaMissing,
        criteria.NoPositivePoints,
        criteria.ReferenceMisses,
        criteria.RepeatedCriterion,
        criteria.AllMeet,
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
# These are raised only where the policy requires something, and then they block.
ASKED_BY_POLICY = (evidence.EvidenceMissing.name, criteria.CriteriaMissing.name)


def require_checks(names: Iterable[str]) -> None:
    """Raise `Refused` unless each is the name of a check."""
    if unknown := set(names) - CHECKS.keys():
        message = _("There is no check “%(name)s”; there are %(known)s.")
        raise Refused(message % {"name": storable(min(unknown)), "known": ", ".join(CHECKS)})
