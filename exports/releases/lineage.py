"""Finding releases and their items, and what a release passes on to the next: ids and splits."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from django.db.models import Q

from benchwright.database.bulk import among
from benchwright.errors import NotFound
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.text import canonical_json
from curation.classify.taxonomy import dump_taxonomy
from curation.inference.prompts import RUBRIC, prompts_of
from curation.models import Query, Reason
from exports.formats.item import QuestionId, as_id
from exports.models import Release, ReleaseItem


class EarlierItem(NamedTuple):
    """A query's item in the newest release that held it."""

    question_id: QuestionId
    number: int
    split: str
    revision: int
    null_evidence: bool
    release: int
    position: int


def find_release(project: Project, version: str) -> Release:
    release = project.releases.filter(version=version).first()
    if release is None:
        raise NotFound(Notice("This project has no release “%(version)s”.", version=version))
    return release


def items_named(release: Release, ids: Collection[str]) -> dict[str, ReleaseItem]:
    """By question id, and also by the number that integer-only formats export in its place."""
    numbers = [number for number in map(as_id, ids) if isinstance(number, int)]
    named = Q(question_id__in=among(list(ids))) | Q(number__in=among(numbers))
    rows = list(release.items.filter(named).select_related("query", "revision"))
    return {str(row.number): row for row in rows} | {row.question_id: row for row in rows}


def queries_in(project: Project, version: str, ids: Collection[str]) -> dict[str, list[Query]]:
    named = items_named(find_release(project, version), ids)
    return {id: [row.as_query] for id, row in named.items() if row.query.dropped != Reason.ERASED}


def last_release(project: Project, before: Release | None = None) -> Release | None:
    """The newest that is not withdrawn. If all are withdrawn, the newest of those."""
    releases = project.releases.filter(pk__lt=before.pk) if before else project.releases.all()
    return releases.filter(withdrawn_at=None).first() or releases.first()


def lineage_of(project: Project) -> dict[int, EarlierItem]:
    """Every query that was ever released, by its id."""
    rows = ReleaseItem.objects.filter(release__project=project).values_list(
        "query", "question_id", "number", "split", "revision", "no_evidences", "release", "pk"
    )
    return {
        query: EarlierItem(as_id(id), number, split, revision, null_evidence, release, position)
        for query, id, number, split, revision, null_evidence, release, position in rows
    }


def fresh_numbers(
    lineage: dict[int, EarlierItem], taken: Collection[QuestionId] = ()
) -> Iterator[int]:
    """Numbers for new items, above all that were used, so that no id passes to another query."""
    used: Sequence[QuestionId] = [*(each.number for each in lineage.values()), *taken]
    return count(max((each for each in used if isinstance(each, int)), default=0) + 1)


def header_of(project: Project) -> str:
    """The part of a release that belongs to no item, as it is stored and hashed."""
    rubric = prompts_of(project)[RUBRIC].text
    return canonical_json({"taxonomy": dump_taxonomy(project), "rubric": rubric})
