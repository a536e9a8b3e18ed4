"""People's labels, which the classifier learns from."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked_rows
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, Refused
from benchwright.jobs.actions import start_job
from benchwright.models import Project, Role
from curation.classify.editing import save_category
from curation.models import Category, Origin, Query, Reason, Revision
from curation.models.queries import REDACTION
from curation.queries.categories import require_label

LEARN_EVERY = 10

# A label that a person gave to a whole topic has this confidence. One that was given to the query
# itself has none, which is how the two are told apart.
_TOPIC_CONFIDENCE = 0.9
_ONE_BY_ONE = Q(revision__category_origin=Origin.PERSON, revision__category_confidence=None)


@dataclass(frozen=True)
class Labelled:
    labelled: int
    # Those that people had labelled one by one, or have begun to work on.
    left_alone: int


def least_sure(project: Project) -> QuerySet[Query]:
    """The queries whose label would teach the classifier most."""
    eligible = project.queries.kept().filter(
        touched=False, revision__category_origin__in=["", Origin.MODEL]
    )
    # Fingerprints are hashes, so ties are spread over the whole log.
    order = F("revision__category_confidence").asc(nulls_first=True), "fingerprint"
    return eligible.select_related("revision").order_by(*order)


@transaction.atomic
def label_queries(
    actor: Actor,
    project: Project,
    queries: QuerySet[Query],
    category: str,
    subcategory: str = "",
    *,
    create: bool = False,
    as_a_topic: bool = False,
) -> Labelled:
    """Set or confirm the queries' category. `create` adds it to a taxonomy that lacks it."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    category = category.strip()
    subcategory = subcategory.strip()
    if not category:
        raise Refused(_("Choose a category."))
    taxonomy = project.categories.filter(parent=None)
    if create and taxonomy.exists() and not taxonomy.filter(name=category).exists():
        save_category(actor, Category(project=project), category)
    require_label(project, category, subcategory)
    chosen = queries.filter(project=project).exclude(dropped=Reason.ERASED)
    if not as_a_topic and (busy := chosen.filter(touched=True).first()):
        message = _("People have worked on query %(id)d, so change its category by editing it.")
        raise Conflict(message % {"id": busy.pk})
    total = queries.count()
    count = 0
    eligible = chosen.filter(touched=False).exclude(_ONE_BY_ONE) if as_a_topic else chosen
    for chunk in chunked_rows(eligible.select_related("revision")):
        for query in chunk:
            query.revise(
                Origin.PERSON,
                actor.user,
                category=category,
                subcategory=subcategory,
                category_origin=Origin.PERSON,
                category_confidence=_TOPIC_CONFIDENCE if as_a_topic else None,
            )
        count += len(chunk)
    audit(actor, project, "query.label", count=count)
    return Labelled(count, total - count)


def labels_to_learn(project: Project) -> int:
    """How many labels people have given since the classifier last started."""
    given = Revision.objects.filter(query__project=project, origin=Origin.PERSON, labels_only=True)
    given = given.exclude(started_from=REDACTION)
    last = project.jobs.filter(stage="classify").first()
    if last:
        given = given.filter(created_at__gt=last.created_at)
    return given.count()


def learn_when_due(actor: Actor, project: Project) -> None:
    """Start `classify` after enough new labels. For pages and the API, which have a worker."""
    if labels_to_learn(project) >= LEARN_EVERY:
        start_job(actor, project, "classify", {})
