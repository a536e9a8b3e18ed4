"""Making a set, and changing what is in it."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked
from benchwright.database.bulk import among, insert
from benchwright.database.locks import lock_curating
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from curation.models.findings import OVERLAP
from exports.formats.item import DEV, PRIVATE
from exports.models import QuestionSet
from exports.releases.lineage import last_release
from exports.releases.storing import discard, unfinished
from exports.sets.composing import compose, rank_candidates
from exports.sets.recipe import (
    Recipe,
    candidates_among,
    choose,
    could_be_added,
    require_verified,
)
from exports.sets.retiring import REASONS, Retirement, leaked_among, retirement_of

SPLIT_OPTIONS = (DEV, PRIVATE, "seed")


def find_set(project: Project, name: str) -> QuestionSet:
    question_set = project.sets.filter(name=name).first()
    if question_set is None:
        raise NotFound(_("This project has no set “%(name)s”.") % {"name": name})
    return question_set


def usual_splits(project: Project) -> dict[str, Any]:
    """The shares and seed last chosen. As defaults, they keep private items private."""
    splits = dict.fromkeys(SPLIT_OPTIONS, 0)
    for release in project.releases.order_by("pk"):
        # An adopted file with no private items is no decision to end the private split.
        shares = release.record["shares"].items()
        splits.update({name: value for name, value in shares if value or release.set_id})
    return splits


@transaction.atomic
def create_set(actor: Actor, project: Project, name: str, **options: Any) -> QuestionSet:
    """`options` are those of a `Recipe`, and the splits'. None stands for the default."""
    lock_curating(project)
    require(actor, project, Role.CURATOR)
    if not name.strip() or len(name) > 200:
        raise Refused(_("A set's name has 1 to 200 characters."))
    if project.sets.filter(name=name).exists():
        raise Conflict(_("The set “%(name)s” already exists.") % {"name": name})
    given = {key: value for key, value in options.items() if value is not None}
    splits = {key: given.pop(key, usual) for key, usual in usual_splits(project).items()}
    _check_shares(splits[DEV], splits[PRIVATE])
    recipe = Recipe(**given)
    ids, retirement, category_quotas = choose(project, recipe)
    if not ids and recipe != Recipe(size=recipe.size):
        raise Refused(_("No verified query fits, so the set would be empty."))
    if not ids:
        raise Refused(_("No query is verified yet, so the set would be empty."))
    quotas = {"category_quotas": category_quotas, "language_quotas": recipe.language_quotas}
    question_set = project.sets.create(
        name=name,
        created_by=actor.user,
        retired=retirement.retired,
        filters=recipe.filters,
        **quotas,
        **splits,
    )
    rows = [(pk,) for pk in ids]
    insert(QuestionSet.queries.through, ["query"], rows, questionset_id=question_set.pk)
    audit(actor, project, "set.create", set=question_set.pk, items=len(ids))
    return question_set


@transaction.atomic
def add_to_set(actor: Actor, question_set: QuestionSet, ids: Collection[int]) -> None:
    lock_curating(question_set.project)
    require(actor, question_set.project, Role.CURATOR)
    require_unreleased(question_set)
    require_verified(question_set.project, ids)
    if new := set(ids) - _members(question_set):
        for chunk in chunked(new):
            question_set.queries.add(*chunk)
        note_edit(actor, question_set, "set.add_query", queries=sorted(new)[:100])


@transaction.atomic
def remove_from_set(actor: Actor, question_set: QuestionSet, ids: Collection[int]) -> None:
    lock_curating(question_set.project)
    require(actor, question_set.project, Role.CURATOR)
    require_unreleased(question_set)
    if absent := set(ids) - _members(question_set):
        raise NotFound(_("Query %(id)d is not in this set.") % {"id": min(absent)})
    for chunk in chunked(ids):
        question_set.queries.remove(*chunk)
    note_edit(actor, question_set, "set.remove_query", queries=sorted(ids)[:100])


def proposed_retirement(question_set: QuestionSet) -> Retirement:
    """What an unreleased set had better lose."""
    last = last_release(question_set.project)
    if question_set.releases.exists():
        return Retirement()
    retired = {}
    if last:
        released = question_set.queries.filter(release_items__release=last)
        retired = retirement_of(last, released, REASONS).retired
    leaked = sorted(leaked_among(question_set.queries.all()))
    return Retirement({**retired, OVERLAP: leaked} if leaked else retired)


@transaction.atomic
def retire_from_set(actor: Actor, question_set: QuestionSet) -> None:
    """Take out what `proposed_retirement` names, and refill each category that lost an item."""
    lock_curating(question_set.project)
    project = question_set.project
    require(actor, project, Role.CURATOR)
    require_unreleased(question_set)
    question_set.refresh_from_db()
    retirement = proposed_retirement(question_set)
    if not retirement.retired:
        raise Refused(_("No item of this set has leaked, or is saturated."))
    for reason, ids in retirement.retired.items():
        question_set.retired[reason] = sorted({*question_set.retired.get(reason, []), *ids})
    leaked = leaked_among(project.queries.all())
    outside = (each for each in could_be_added(question_set) if each.id not in leaked)
    ranked = rank_candidates(outside, spread=False)
    leaving = candidates_among(project.queries.filter(pk__in=among(list(retirement.ids))))
    places = Counter(each.category for each in leaving)
    added = compose([], ranked, None, places, {})
    # A category that cannot be refilled gets its old size as a quota, so that the lack is shown.
    sizes = Counter(question_set.queries.values_list("revision__category", flat=True))
    for name in places - Counter(each.category for each in ranked):
        question_set.category_quotas.setdefault(name, sizes[name])
    question_set.save(update_fields=["retired", "category_quotas"])
    for chunk in chunked(retirement.ids):
        question_set.queries.remove(*chunk)
    for chunk in chunked(added):
        question_set.queries.add(*chunk)
    note_edit(actor, question_set, "set.retire", retired=len(leaving), added=len(added))


@transaction.atomic
def split_set(actor: Actor, question_set: QuestionSet, **splits: Any) -> None:
    lock_curating(question_set.project)
    require(actor, question_set.project, Role.CURATOR)
    require_unreleased(question_set)
    question_set.refresh_from_db()
    changes = {
        name: value
        for name, value in splits.items()
        if value not in (None, getattr(question_set, name))
    }
    _check_shares(*(changes.get(name, getattr(question_set, name)) for name in (DEV, PRIVATE)))
    if changes:
        QuestionSet.objects.filter(pk=question_set.pk).update(**changes)
        note_edit(actor, question_set, "set.split", **changes)


@transaction.atomic
def delete_set(actor: Actor, question_set: QuestionSet) -> None:
    """Delete a set that was never released. Its queries stay."""
    lock_curating(question_set.project)
    require(actor, question_set.project, Role.CURATOR)
    if question_set.releases.exists():
        raise Conflict(_("A set that was released is part of the record, and cannot be deleted."))
    audit(actor, question_set.project, "set.delete", set=question_set.pk)
    discard(unfinished(question_set.project).filter(set=question_set))
    question_set.delete()


def require_unreleased(question_set: QuestionSet) -> None:
    release = question_set.releases.first()
    if release:
        message = _(
            "This set was released as %(version)s, and cannot be changed. "
            "Make a new set that starts from that version."
        )
        raise Conflict(message % {"version": release.version})


def note_edit(actor: Actor, question_set: QuestionSet, action: str, **details: object) -> None:
    """Count and audit an edit of the set, which voids its approvals."""
    QuestionSet.objects.filter(pk=question_set.pk).update(edits=F("edits") + 1)
    question_set.refresh_from_db()
    audit(actor, question_set.project, action, set=question_set.pk, **details)


def _members(question_set: QuestionSet) -> set[int]:
    return set(question_set.queries.order_by().values_list("pk", flat=True))


def _check_shares(dev: float, private: float) -> None:
    if not (dev >= 0 and private >= 0 and dev + private <= 1):
        raise Refused(_("The shares of dev and private are from 0 to 1, and together at most 1."))
