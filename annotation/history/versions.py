"""A query's revisions, each with what it changed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from django.utils.translation import gettext as _

from benchwright.diffing import Change, changes
from benchwright.judging.kinds import KINDS, OPEN, base
from curation.models import Query, Revision


class Content(base.Content, Protocol):
    """With its labels and evidence."""

    @property
    def category(self) -> str: ...
    @property
    def subcategory(self) -> str: ...
    @property
    def evidences(self) -> list[dict[str, str]] | None: ...


@dataclass(frozen=True)
class Version:
    revision: Revision
    previous: Revision | None

    @cached_property
    def differences(self) -> list[tuple[str, list[Change]]]:
        return differences(self.previous, self.revision)

    @property
    def reference_changes(self) -> list[Change]:
        old = self.previous.reference if self.previous else ""
        return changes(old or self.revision.reference, self.revision.reference)


def versions_of(query: Query) -> list[Version]:
    return in_order(list(query.revisions.select_related("author")))


def in_order(revisions: list[Revision]) -> list[Version]:
    return [Version(*pair) for pair in zip(revisions, [None, *revisions], strict=False)]


def differences(earlier: Content | None, later: Content) -> list[tuple[str, list[Change]]]:
    """By the label of each part that changed. A first text is shown plain."""
    old, new = _parts(earlier), _parts(later)
    return [
        (label, changes(old.get(label, ""), text) if earlier else [("same", text)])
        for label, text in new.items()
        if text != old.get(label, "")
    ]


def _parts(revision: Content | None) -> dict[str, str]:
    if revision is None:
        return {}
    kind = KINDS[revision.kind]
    cited = ("\n".join(filter(None, [e["quote"], e["url"]])) for e in revision.evidences or [])
    return {
        _("Question"): revision.question,
        _("Category"): " / ".join(filter(None, [revision.category, revision.subcategory])),
        _("Kind of item"): "" if revision.kind == OPEN else _(kind.label),
        _("Reference answer"): revision.reference,
        **{_(field.label): field.write(revision.payload.get(field.name)) for field in kind.fields},
        _("Evidence"): "\n\n".join(cited),
    }
