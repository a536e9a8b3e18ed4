"""A query's revisions, each with what it changed."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from benchwright.diffing import Change, changes
from benchwright.items.content import NEWER_FIELDS, ItemContent
from benchwright.items.criteria import as_line
from benchwright.items.kinds import ITEM_KINDS, OPEN
from benchwright.text import strings_in
from benchwright.ui.forms import ROLE_LABELS
from curation.models import Query, Revision


@dataclass(frozen=True)
class RevisionChanges:
    revision: Revision
    previous: Revision | None

    @cached_property
    def differences(self) -> list[tuple[str, list[Change]]]:
        earlier = self.previous.content if self.previous else None
        return differences(earlier, self.revision.content)

    @property
    def reference_changes(self) -> list[Change]:
        old = self.previous.reference if self.previous else ""
        return changes(old or self.revision.reference, self.revision.reference)


def versions_of(query: Query) -> list[RevisionChanges]:
    return with_changes(list(query.revisions.select_related("author")))


def with_changes(revisions: list[Revision]) -> list[RevisionChanges]:
    """Pair each revision with the one before it in the list."""
    return [RevisionChanges(*pair) for pair in zip(revisions, [None, *revisions], strict=False)]


def differences(earlier: ItemContent | None, later: ItemContent) -> list[tuple[str, list[Change]]]:
    """The label and the diff of each part that changed. A first revision has no diff marks."""
    old = _texts_by_label(earlier)
    new = _texts_by_label(later)
    return [
        (label, changes(old.get(label, ""), text) if earlier else [("same", text)])
        for label, text in new.items()
        if text != old.get(label, "")
    ]


def _texts_by_label(content: ItemContent | None) -> dict[str, str]:
    if content is None:
        return {}
    kind = ITEM_KINDS[content.kind]
    cited = ("\n".join(filter(None, [each["quote"], each["url"]])) for each in content.evidences)
    said = (f"{ROLE_LABELS[each['role']]}: {each['content']}" for each in content.history)
    parts = {
        _("Earlier messages"): "\n\n".join(said),
        _("Question"): content.question,
        _("Category"): " / ".join(filter(None, [content.category, content.subcategory])),
        _("Kind of item"): "" if content.kind == OPEN else _(kind.label),
        _("Reference answer"): content.reference,
        **{_(field.label): field.write(content.payload.get(field.name)) for field in kind.fields},
        _("Criteria"): "\n".join(map(as_line, content.criteria)),
        _("Evidence"): "\n\n".join(cited),
    }
    for column in Revision._meta.concrete_fields:
        if column.name in NEWER_FIELDS and column.name != "criteria":
            texts = strings_in(getattr(content, column.name))
            parts[str(capfirst(column.verbose_name))] = "\n\n".join(texts)
    return parts
