from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from curation.models import Pair, Query, Stage
from curation.queries.ordering import hardest_first
from exports.models import QuestionSet
from exports.sets.standing import Standing, standing_of

_NAMED_QUERIES = 10


def verified_queries(project: Project) -> QuerySet[Query]:
    return project.queries.kept().filter(stage=Stage.VERIFIED)


def find_set(project: Project, name: str) -> QuestionSet:
    question_set = project.sets.filter(name=name).first()
    if question_set is None:
        raise NotFound(_("This project has no set “%(name)s”.") % {"name": name})
    return question_set


@transaction.atomic
def create_set(actor: Actor, project: Project, name: str, size: int | None = None) -> QuestionSet:
    """Gather verified queries: all, or the hardest `size`, taking the categories in turn."""
    require(actor, project, Role.CURATOR)
    if not name.strip() or len(name) > 200:
        raise Refused(_("A set's name has 1 to 200 characters."))
    ids = hardest_first(verified_queries(project))[:size]
    if not ids:
        raise Refused(_("No query is verified yet, so the set would be empty."))
    question_set, created = project.sets.get_or_create(
        name=name, defaults={"created_by": actor.user}
    )
    if not created:
        raise Conflict(_("The set “%(name)s” already exists.") % {"name": name})
    for chunk in chunked(ids):
        question_set.queries.add(*chunk)
    audit(actor, project, "set.create", set=question_set.pk, items=len(ids))
    return question_set


@transaction.atomic
def add_to_set(actor: Actor, question_set: QuestionSet, query_id: int) -> None:
    require(actor, question_set.project, Role.CURATOR)
    if not verified_queries(question_set.project).filter(pk=query_id).exists():
        raise Refused(_("This project has no verified query %(id)d.") % {"id": query_id})
    question_set.queries.add(query_id)
    audit(actor, question_set.project, "set.add_query", set=question_set.pk, query=query_id)


def undecided_pairs(question_set: QuestionSet) -> int:
    """Pairs of its queries that may be one question."""
    return Pair.objects.pending().filter(query__sets=question_set, match__sets=question_set).count()


@transaction.atomic
def remove_from_set(actor: Actor, question_set: QuestionSet, query_id: int) -> None:
    require(actor, question_set.project, Role.CURATOR)
    if not question_set.queries.filter(pk=query_id).exists():
        raise NotFound(_("Query %(id)d is not in this set.") % {"id": query_id})
    question_set.queries.remove(query_id)
    audit(actor, question_set.project, "set.remove_query", set=question_set.pk, query=query_id)


@transaction.atomic
def approve_set(actor: Actor, question_set: QuestionSet, content_hash: str = "") -> None:
    """`content_hash` is what the curator was shown, so that nobody approves unseen edits."""
    require(actor, question_set.project, Role.CURATOR)
    standing = require_ready(question_set)
    if content_hash and content_hash != standing.content_hash:
        raise Conflict(_("The set has changed since you opened it; look at it again."))
    _approval, created = question_set.approvals.get_or_create(
        user=actor.person, content_hash=standing.content_hash
    )
    if created:
        audit(actor, question_set.project, "set.approve", set=question_set.pk, items=standing.items)


def require_ready(question_set: QuestionSet) -> Standing:
    standing = standing_of(question_set)
    if not standing.items:
        raise Refused(_("The set is empty."))
    if standing.unready:
        ids = ", ".join(map(str, standing.unready[:_NAMED_QUERIES]))
        raise Conflict(_("The set has dropped or unverified queries: %(ids)s.") % {"ids": ids})
    return standing
