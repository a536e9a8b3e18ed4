"""Whether an erratum is mended. Derived from the releases and the reviews each time, never stored.

A changed text is not enough, as a later version of a file can change an item for any reason.
"""

from dataclasses import dataclass

from annotation.models import Review, TaskKind, Verdict
from benchwright.items.content import Edit, ItemContent
from curation.models import Query, Revision, Stage
from exports.diff.comparing import edits_between
from exports.models import Erratum, ReleaseItem


@dataclass(frozen=True)
class ErratumStatus:
    erratum: Erratum
    # The first version whose item says something else, in a text that was verified afterwards.
    mended_in: str | None
    # While it is not mended: the first version whose item says something else.
    changed_in: str | None
    # People have verified the very question and reference that were reported.
    unchanged: bool


def status_of(erratum: Erratum) -> ErratumStatus:
    reported = erratum.item.item
    query = erratum.item.query
    changed = [later for later in _later_items(erratum) if not says_the_same(later.item, reported)]
    verified = _verified_since(erratum)
    for later in changed:
        if any(says_the_same(later.item, revision.content) for revision in verified):
            return ErratumStatus(erratum, later.release.version, changed_in=None, unchanged=False)
    if query.stage == Stage.VERIFIED and says_the_same(query.current.content, reported):
        return ErratumStatus(erratum, mended_in=None, changed_in=None, unchanged=True)
    changed_in = changed[0].release.version if changed else None
    return ErratumStatus(erratum, mended_in=None, changed_in=changed_in, unchanged=False)


def says_the_same(one: ItemContent, other: ItemContent) -> bool:
    """Whether the two differ at most in formatting, evidence and labels."""
    return Edit.WORDING not in edits_between(one, other)


def _later_items(erratum: Erratum) -> list[ReleaseItem]:
    """A fix in a withdrawn release has reached nobody."""
    return [
        item
        for item in erratum.item.query.release_items.all()
        if item.release_id > erratum.item.release_id and not item.release.withdrawn_at
    ]


def _verified_since(erratum: Erratum) -> list[Revision]:
    query = erratum.item.query
    revisions = [
        revision
        for revision in query.revisions.all()
        for review in revision.reviews.all()
        if review.created_at >= erratum.created_at and _ended_verification(review, query)
    ]
    # An erratum opens a task, so a query that is verified today was verified after it.
    if query.stage == Stage.VERIFIED:
        revisions.append(query.current)
    return revisions


def _ended_verification(review: Review, query: Query) -> bool:
    """False too for an acceptance that a second verifier or an adjudicator had to follow."""
    if review.verdict != Verdict.ACCEPT or review.withdrawn:
        return False
    next_task = next((task for task in query.tasks.all() if task.pk > review.task_id), None)
    if next_task is None or next_task.kind == TaskKind.WRITE:
        return True
    # Otherwise the next task must be that of a later edit.
    return any(
        revision.pk > review.revision_id and revision.created_at <= next_task.created_at
        for revision in query.revisions.all()
    )
