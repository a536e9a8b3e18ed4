"""Matching a benchmark's rows to the queries that earlier releases have. In the transaction."""

from collections.abc import Sequence

from django.utils import timezone

from annotation.models import TaskState
from annotation.revisions.actions import reset_for_new_question
from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.models import Project
from benchwright.text import digest
from curation.dedup.folding import exact_key
from curation.ingest.parsing import QueryRow
from curation.models import Origin, Query, Reason, Revision, Stage
from curation.privacy.rules import erasure_key
from exports.errata.actions import reopen_errata
from exports.errata.mending import says_the_same, status_of
from exports.formats.item import QuestionId
from exports.models import Erratum
from exports.releases.lineage import EarlierItem

# With this many shared ids, nearly all of them on unlike questions, it is another benchmark.
_TELLING = 10
_ALIKE = 0.2


def fingerprint_of(question_id: QuestionId) -> str:
    return digest("adopted", question_id)


def refuse_erased(project: Project, rows: Sequence[QueryRow]) -> None:
    erased = set(project.erasures.values_list("key", flat=True))
    for row in rows if erased else []:
        texts = {row.content.question, row.content.own_words}
        if not erased.isdisjoint(map(erasure_key, texts)):
            raise _erased(row)


def find_earlier(rows: Sequence[QueryRow], lineage: dict[int, EarlierItem]) -> list[Query | None]:
    """By id. A row with none is known by its question."""
    queries = {
        query.pk: query
        for ids in chunked(lineage)
        for query in Query.objects.filter(pk__in=ids).select_related("revision")
    }
    by_id = {str(earlier.question_id): queries[pk] for pk, earlier in lineage.items()}
    by_text: dict[str, list[Query]] = {}
    if not all(row.source_id for row in rows):
        named = {row.source_id for row in rows}
        for name, query in by_id.items():
            if name not in named:
                by_text.setdefault(exact_key(query.current.question), []).append(query)
    found: list[Query | None] = []
    for row in rows:
        copies = [] if row.source_id else by_text.get(exact_key(row.content.question))
        found.append(match := copies.pop(0) if copies else by_id.get(row.source_id))
        if match and match.dropped == Reason.ERASED:
            raise _erased(row)
        local = match and match.fingerprint != fingerprint_of(lineage[match.pk].question_id)
        if match and local and not _are_alike(row.content.question, match.current.question):
            raise Refused(
                f"Nothing was adopted. This project gave the id “{row.source_id}” to its own query "
                f"{match.pk}, which is another question; give the file's item another id."
            )
    _refuse_strangers([(row, query) for row, query in zip(rows, found, strict=True) if query])
    return found


def follow(query: Query, content: ItemContent) -> tuple[Revision, bool]:
    """The revision that has the file's content, and whether it displaced people's work."""
    if query.current.content == content:
        return query.current, False
    worked_on = query.stage != Stage.ADOPTED
    # What people have mended here stays the newest, unless the file has something new to say.
    if worked_on and (same := [r for r in query.revisions.all() if r.content == content]):
        return same[-1], False
    if exact_key(content.question) != exact_key(query.current.question):
        reset_for_new_question(query, content.question)
    errata = Erratum.objects.filter(item__query=query).order_by("pk")
    to_check = [erratum for erratum in errata if _needs_checking(erratum, query, content)]
    query.stage = Stage.ADOPTED
    query.save()
    if worked_on:
        cancelled = {"state": TaskState.CANCELLED, "finished_at": timezone.now()}
        query.tasks.filter(state=TaskState.OPEN).update(**cancelled)
    revision = query.revise(
        Origin.FILE,
        None,
        **content.values(),
        category_origin=content.category and Origin.FILE,
        category_confidence=None,
        reference_origin=content.reference and Origin.FILE,
    )
    if to_check:
        reopen_errata(query, to_check)
    return revision, worked_on


def _needs_checking(erratum: Erratum, query: Query, content: ItemContent) -> bool:
    """Whether people must look at the erratum again once the query has the file's text."""
    status = status_of(erratum)
    unsettled = not status.mended_in and not status.unchanged
    if says_the_same(content, query.current.content):
        return unsettled and query.stage not in (Stage.ADOPTED, Stage.VERIFIED)
    brings_the_fault_back = says_the_same(content, erratum.item.item)
    return brings_the_fault_back or (unsettled and query.stage != Stage.ADOPTED)


def _refuse_strangers(pairs: Sequence[tuple[QueryRow, Query]]) -> None:
    sample = pairs[:: len(pairs) // 200 + 1]
    alike = sum(_are_alike(row.content.question, query.current.question) for row, query in sample)
    if len(sample) >= _TELLING and alike < _ALIKE * len(sample):
        raise Refused(
            "Nothing was adopted. Its ids are those of this project's earlier releases, but the "
            "questions are others; adopt another benchmark into a project of its own."
        )


def _are_alike(one: str, other: str) -> bool:
    a, b = ({key[at : at + 3] for at in range(len(key))} for key in map(exact_key, (one, other)))
    return 2 * len(a & b) >= min(len(a), len(b))


def _erased(row: QueryRow) -> Refused:
    which = f"The item “{row.source_id}”" if row.source_id else "One of its questions"
    return Refused(f"Nothing was adopted. {which} was erased from this project; take it out.")
