"""Building a release out of sight, in short transactions, and then publishing it at once."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchwright.access import Actor, require_not_archived
from benchwright.chunks import CHUNK, chunked
from benchwright.database.bulk import insert
from benchwright.database.locks import lock_curating
from benchwright.errors import Conflict, Refused
from benchwright.models import Project
from benchwright.notices import Notice
from curation.models import Query
from curation.queries.slices import value_at
from exports.formats.item import Item, content_hash
from exports.models import Publishing, QuestionSet, Release, ReleaseItem
from exports.releases.lineage import header_of

_OVERTAKEN = Notice(
    "The project changed while the version was being built. Nothing was released; try again."
)
_LONGEST_LABEL = 200
_FIELDS = ["question_id", "number", "content", "split", "no_evidences", "query", "revision"]


class ItemToRelease(NamedTuple):
    item: Item
    number: int
    query: int
    revision: int


def require_version_name(version: str) -> None:
    # The version becomes part of a file name and of a URL.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}", version):
        raise Refused(Notice("A version has 1 to 64 letters, digits or . _ + -, such as 1.0."))


def require_new_version(project: Project, version: str) -> None:
    require_version_name(version)
    if version == "last":
        raise Refused(Notice("The name “%(name)s” is reserved.", name=version))
    # Two that differ in case would be one folder on some systems.
    if project.releases.filter(version__iexact=version).exists():
        raise Conflict(Notice("Version %(version)s is already released.", version=version))


def begin_release(
    actor: Actor, project: Project, version: str, question_set: QuestionSet | None = None
) -> Release:
    """Call it before reading what the items are made from, as it notices changes from here on."""
    with transaction.atomic():
        lock_curating(project)
        require_not_archived(project)
        require_new_version(project, version)
        return project.releases.create(
            version=version,
            set=question_set,
            size=0,
            header=header_of(project),
            created_by=actor.user,
            is_published=False,
        )


def store_items(
    release: Release,
    items: Iterable[ItemToRelease],
    report: Callable[[int], None] = lambda count: None,
) -> None:
    """The caller then adds the data card's record, and calls `publish`."""
    keys = Publishing.of(release.project).metadata
    for chunk in chunked(items):
        rows = [_row(each) for each in (_with_metadata(chunk, keys) if keys else chunk)]
        with transaction.atomic():
            lock_curating(release.project)
            _require_wanted(release)
            insert(ReleaseItem, _FIELDS, rows, release_id=release.pk)
        release.size += len(rows)
        report(len(rows))
    release.sha256 = hash_of(release)


def publish(release: Release) -> None:
    """The caller holds the transaction, with `lock_curating`."""
    project = release.project
    require_new_version(project, release.version)
    _require_wanted(release)
    if release.header != header_of(project):
        raise Conflict(_OVERTAKEN)
    release.is_published = True
    release.created_at = timezone.now()
    release.save(update_fields=["size", "sha256", "record", "is_published", "created_at"])
    # The others gave their new items ids that this one has now taken.
    unfinished(project).update(withdrawn_at=timezone.now())


def unfinished(project: Project) -> QuerySet[Release]:
    return Release.with_unfinished.filter(project=project, is_published=False)


def discard(releases: QuerySet[Release]) -> None:
    """Delete unfinished releases. Whoever is still building one is told to try again."""
    for release in releases.filter(is_published=False).select_related("project"):
        is_left = True
        while is_left:
            with transaction.atomic():
                lock_curating(release.project)
                own = unfinished(release.project).filter(pk=release.pk)
                own.update(withdrawn_at=timezone.now())
                ids = list(release.items.values_list("pk", flat=True)[: 4 * CHUNK])
                is_left = bool(ids and own.exists())
                if is_left:
                    release.items.filter(pk__in=ids).delete()
                else:
                    own.delete()


def discard_overtaken(project: Project) -> None:
    discard(unfinished(project).exclude(withdrawn_at=None))


def _require_wanted(release: Release) -> None:
    if not unfinished(release.project).filter(pk=release.pk, withdrawn_at=None).exists():
        raise Conflict(_OVERTAKEN)


def hash_of(release: Release) -> str:
    return content_hash(release.header, (content for _number, content in release.contents()))


def _with_metadata(items: list[ItemToRelease], keys: list[str]) -> Iterator[ItemToRelease]:
    queries = Query.objects.filter(pk__in=[each.query for each in items])
    stored = dict(queries.values_list("pk", "metadata"))
    for each in items:
        values = {key: value_at(stored[each.query], key) for key in keys}
        released = {key: value for key, value in values.items() if _is_label(value)}
        yield each._replace(item=replace(each.item, metadata=released))


def _is_label(value: object) -> bool:
    """A long text or an object may be a part of someone's conversation, and is never released."""
    if isinstance(value, list):
        return all(map(_is_label, value))
    return isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_LABEL


def _row(released: ItemToRelease) -> tuple[object, ...]:
    """In the order of `_FIELDS`."""
    item = released.item
    return (
        str(item.question_id),
        released.number,
        item.as_json(),
        item.split,
        item.null_evidence and not item.evidences,
        released.query,
        released.revision,
    )
