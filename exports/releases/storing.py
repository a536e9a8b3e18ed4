"""Writing a release's rows. Callers hold the transaction."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from benchwright.access import Actor
from benchwright.chunks import chunked
from benchwright.database.bulk import insert
from benchwright.errors import Conflict, Refused
from benchwright.models import Project
from benchwright.notices import Notice
from curation.models import Query
from curation.queries.slices import value_at
from exports.formats.item import Item, content_hash
from exports.models import Publishing, QuestionSet, Release, ReleaseItem
from exports.releases.lineage import header_of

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


def store_release(
    actor: Actor,
    project: Project,
    version: str,
    items: Iterable[ItemToRelease],
    question_set: QuestionSet | None = None,
) -> Release:
    """Store the items and their hash. The caller then adds the data card's record."""
    require_new_version(project, version)
    release = project.releases.create(
        version=version, set=question_set, size=0, header=header_of(project), created_by=actor.user
    )
    keys = Publishing.of(project).metadata
    for chunk in chunked(items):
        rows = [_row(each) for each in (_with_metadata(chunk, keys) if keys else chunk)]
        insert(ReleaseItem, _FIELDS, rows, release_id=release.pk)
        release.size += len(rows)
    release.sha256 = hash_of(release)
    release.save(update_fields=["size", "sha256"])
    return release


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
