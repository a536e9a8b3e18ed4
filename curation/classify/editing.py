"""Changing a project's taxonomy. Queries keep their labels, which are renamed with it."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.jobs.actions import require_idle
from benchwright.models import Project, Role
from curation.classify.taxonomy import built_in_taxonomy, store_taxonomy
from curation.inference.prompts import suit_rubric_to_taxonomy
from curation.models import Category, Revision
from curation.readers.columns import MAX_LABEL_CHARACTERS

# Other apps add functions to call when a category is renamed, with the project, the old name and
# the new.
FOLLOWERS: set[Callable[[Project, str, str], None]] = set()


@transaction.atomic
def load_taxonomy(actor: Actor, project: Project, taxonomy: Any) -> None:
    """Replace it with a built-in one, given by name, or with parsed JSON."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    project.categories.all().delete()
    store_taxonomy(project, built_in_taxonomy(taxonomy) if isinstance(taxonomy, str) else taxonomy)
    suit_rubric_to_taxonomy(actor, project)
    _record_edit(actor, project, "taxonomy.load", categories=project.categories.count())


def find_category(project: Project, category: str, subcategory: str = "") -> Category:
    entry = project.categories.filter(parent=None, name=category).first()
    if entry and subcategory:
        entry = entry.subcategories.filter(name=subcategory).first()
    if entry is None:
        name = " / ".join(filter(None, [category, subcategory]))
        raise NotFound(_("The taxonomy has no “%(name)s”.") % {"name": name})
    return entry


@transaction.atomic
def save_category(actor: Actor, entry: Category, name: str, **fields: Any) -> Category:
    """Add the entry, or change it."""
    lock_project(entry.project)
    require(actor, entry.project, Role.CURATOR)
    name = name.strip()
    if not 0 < len(name) <= MAX_LABEL_CHARACTERS:
        message = _("A name has from 1 to %(most)d characters.")
        raise Refused(message % {"most": MAX_LABEL_CHARACTERS})
    siblings = entry.project.categories.filter(parent=entry.parent).exclude(pk=entry.pk)
    if siblings.filter(name=name).exists():
        raise Conflict(_("The taxonomy already has “%(name)s” there.") % {"name": name})
    if entry.pk and name != entry.name:
        _rename_labels(actor, entry, name)
    for field, value in {"name": name, **fields}.items():
        setattr(entry, field, value)
    entry.save()
    _record_edit(actor, entry.project, "taxonomy.save", category=entry.pk)
    return entry


@transaction.atomic
def delete_category(actor: Actor, entry: Category) -> None:
    lock_project(entry.project)
    require(actor, entry.project, Role.CURATOR)
    _record_edit(actor, entry.project, "taxonomy.delete", category=entry.pk)
    entry.delete()


def _record_edit(actor: Actor, project: Project, action: str, **details: Any) -> None:
    """This voids the approvals of the project's sets."""
    Project.objects.filter(pk=project.pk).update(taxonomy_edits=F("taxonomy_edits") + 1)
    audit(actor, project, action, **details)


def _rename_labels(actor: Actor, entry: Category, name: str) -> None:
    """In place: the category is the same one, and a revision would void its items' verification."""
    # A running stage holds the old name in memory, and would write it back.
    require_idle(entry.project)
    revisions = Revision.objects.filter(query__project=entry.project)
    mappings = entry.project.label_mappings
    if entry.parent:
        mappings.filter(category=entry.parent.name, subcategory=entry.name).update(subcategory=name)
        labelled = revisions.filter(category=entry.parent.name, subcategory=entry.name)
        count = labelled.update(subcategory=name)
    else:
        mappings.filter(category=entry.name).update(category=name)
        count = revisions.filter(category=entry.name).update(category=name)
    for follow in FOLLOWERS:
        follow(entry.project, entry.name, name)
    audit(actor, entry.project, "taxonomy.rename", old=entry.name, new=name, revisions=count)
