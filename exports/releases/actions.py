import re
from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import CHUNK, chunked
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.models import Project, Role
from benchwright.text import canonical_json
from curation.classify.taxonomy import dump_taxonomy
from curation.models import Query
from exports.formats import Item
from exports.formats.item import content_hash
from exports.models import QuestionSet, Release, ReleaseItem
from exports.sets.actions import require_ready


def find_release(project: Project, version: str) -> Release:
    release = project.releases.filter(version=version).first()
    if release is None:
        raise NotFound(_("This project has no release “%(version)s”.") % {"version": version})
    return release


@transaction.atomic
def cut_release(actor: Actor, question_set: QuestionSet, version: str) -> Release:
    project = question_set.project
    require(actor, project, Role.CURATOR)
    # The version becomes part of a file name and of a URL.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}", version):
        raise Refused(_("A version has 1 to 64 letters, digits or . _ + -, such as 1.0."))
    if project.releases.filter(version=version).exists():
        raise Conflict(_("Version %(version)s is already released.") % {"version": version})
    if not require_ready(question_set).approved:
        raise Conflict(_("The set is not approved as it now stands."))
    items = _snapshot(question_set)
    header = canonical_json({"taxonomy": dump_taxonomy(project)})
    release = project.releases.create(
        version=version,
        set=question_set,
        size=len(items),
        header=header,
        sha256=content_hash(header, (item.content for item in items)),
        created_by=actor.user,
    )
    for item in items:
        item.release = release
    ReleaseItem.objects.bulk_create(items, batch_size=CHUNK)
    audit(actor, project, "release.cut", release=release.pk, set=question_set.pk, items=len(items))
    return release


def _snapshot(question_set: QuestionSet) -> list[ReleaseItem]:
    """A query keeps the id of its earlier releases, and no id is ever given to another."""
    earlier = ReleaseItem.objects.filter(release__project=question_set.project)
    ids = {query: int(number) for query, number in earlier.values_list("query", "question_id")}
    fresh = count(max(ids.values(), default=0) + 1)
    items = [
        _item(query, ids.get(query.pk) or next(fresh))
        for chunk in chunked(list(question_set.queries.values_list("pk", flat=True)))
        for query in Query.objects.filter(pk__in=chunk).select_related("revision")
    ]
    return sorted(items, key=lambda item: int(item.question_id))


def _item(query: Query, question_id: int) -> ReleaseItem:
    revision = query.current
    item = Item(
        question_id=question_id,
        kind=revision.kind,
        category=revision.category,
        subcategory=revision.subcategory,
        question=revision.question,
        reference=revision.reference,
        evidences=revision.evidences,
        payload=revision.payload,
    )
    return ReleaseItem(
        question_id=str(question_id),
        content=item.content,
        query_id=query.pk,
        revision_id=revision.pk,
    )
