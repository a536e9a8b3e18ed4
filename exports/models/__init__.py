"""Tables of sets, releases and errata."""

from exports.models.publishing import Publishing
from exports.models.releases import Erratum, Release, ReleaseItem
from exports.models.sets import QuestionSet, SetEvent, SetEventKind

__all__ = [
    "Erratum",
    "Publishing",
    "QuestionSet",
    "Release",
    "ReleaseItem",
    "SetEvent",
    "SetEventKind",
]
