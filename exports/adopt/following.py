"""Matching a benchmark's rows to the queries of earlier releases, and updating those queries."""

from collections.abc import Sequence

from django.utils import timezone

from annotation.models import TaskState
from annotation.revisions.actions import reset_for_new_question
from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.text import digest
from curation.dedup.folding import exact_key, history_key
from curation.ingest.parsing import QueryRow
from curation.models import Origin, Query, Reason, Revision, Stage
from curation.models.histories import prefetch_histories
from curation.privacy.erased import ErasedQuestions
from exports.errata.actions import reopen_errata
from exports.errata.mending import says_the_same, status_of
from exports.formats.item import QuestionId
from exports.models import Erratum
from exports.releases.lineage import EarlierItem

# A file that shares this many ids with earlier releases, but few questions, is another benchmark.
_MIN_SHARED_IDS = 10
_MIN_ALIKE_SHARE = 0.2


def fingerprint_of(question_id: QuestionId) -> str:
    return digest("adopted", question_id)


def refuse_erased(project: Project, rows: Sequence[QueryRow]) -> None:
    erased = ErasedQuestions(project.erasures.values_list("key", flat=True))
    if not erased:
        return
    for row in rows:
        if erased.has_any(row.content) or erased.turns_in(row.content.history):
            raise _erased_refusal(row.source_id)


def find_earlier_queries(
    rows: Sequence[QueryRow], lineage: dict[int, EarlierItem]
) -> list[Query | None]:
    """Each row's query, matched by id, or by its question if it has no id. None if it is new."""
    queries = {
        query.pk: query
        for ids in chunked(lineage)
        for query in Query.objects.filter(pk__in=ids).select_related("revision")
    }
    prefetch_histories(query.current for query in queries.values())
    by_id = {str(earlier.question_id): queries[pk] for pk, earlier in lineage.items()}
    by_text: dict[str, list[Query]] = {}
    if not all(row.source_id for row in rows):
        named = {row.source_id for row in rows}
        for name, query in by_id.items():
            if name not in named:
                by_text.setdefault(_text_key(query.current.content), []).append(query)
    found: list[Query | None] = []
    for row in rows:
        copies = [] if row.source_id else by_text.get(_text_key(row.content))
        match = copies.pop(0) if copies else by_id.get(row.source_id)
        found.append(match)
        if match is None:
            continue
        if match.dropped == Reason.ERASED:
            raise _erased_refusal(row.source_id)
        was_adopted = match.fingerprint == fingerprint_of(lineage[match.pk].question_id)
        if not was_adopted and not _are_alike(row.content.question, match.current.question):
            raise Refused(
                Notice(
                    "Nothing was adopted. This project gave the id “%(id)s” to its own query "
                    "%(query)s, which is another question; give the file's item another id.",
                    id=row.source_id,
                    query=match.pk,
                )
            )
    _refuse_other_benchmark([(row, query) for row, query in zip(rows, found, strict=True) if query])
    return found


def find_left_over(
    project: Project, ids: Sequence[QuestionId], found: Sequence[Query | None]
) -> dict[int, Query]:
    """By the row's index: the queries that an adoption added before it was stopped."""
    wanted = {fingerprint_of(ids[at]): at for at, query in enumerate(found) if query is None}
    left_over = {}
    for chunk in chunked(wanted):
        for query in project.queries.filter(fingerprint__in=chunk).select_related("revision"):
            if query.dropped == Reason.ERASED:
                raise _erased_refusal(query.source_id)
            left_over[wanted[query.fingerprint]] = query
    prefetch_histories(query.current for query in left_over.values())
    return left_over


def update_query(query: Query, content: ItemContent) -> tuple[Revision, bool]:
    """Give the query the file's content, in the caller's transaction.

    Returns its revision, and whether that undid people's work.
    """
    if query.current.content == content:
        return query.current, False
    worked_on = query.stage != Stage.ADOPTED
    # A fix that people made here stays current, unless the file has a text that is new to us.
    if worked_on:
        same = [revision for revision in query.revisions.all() if revision.content == content]
        if same:
            return same[-1], False
    if _text_key(content) != _text_key(query.current.content):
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
        criteria_origin=Origin.FILE if content.criteria else "",
    )
    if to_check:
        reopen_errata(query, to_check)
    return revision, worked_on


def _text_key(content: ItemContent) -> str:
    return exact_key(content.question) + history_key(content.history)


def _needs_checking(erratum: Erratum, query: Query, content: ItemContent) -> bool:
    """Whether people must look at the erratum again once the query has the file's text."""
    status = status_of(erratum)
    unsettled = not status.mended_in and not status.unchanged
    if says_the_same(content, query.current.content):
        return unsettled and query.stage not in (Stage.ADOPTED, Stage.VERIFIED)
    brings_the_fault_back = says_the_same(content, erratum.item.item)
    return brings_the_fault_back or (unsettled and query.stage != Stage.ADOPTED)


def _refuse_other_benchmark(pairs: Sequence[tuple[QueryRow, Query]]) -> None:
    sample = pairs[:: len(pairs) // 200 + 1]
    alike = sum(_are_alike(row.content.question, query.current.question) for row, query in sample)
    if len(sample) >= _MIN_SHARED_IDS and alike < _MIN_ALIKE_SHARE * len(sample):
        raise Refused(
            Notice(
                "Nothing was adopted. Its ids are those of this project's earlier releases, "
                "but the questions are others; adopt another benchmark into a project of its "
                "own."
            )
        )


def _are_alike(one: str, other: str) -> bool:
    """Whether they share at least half of the shorter one's character trigrams."""
    first = _trigrams(one)
    second = _trigrams(other)
    return 2 * len(first & second) >= min(len(first), len(second))


def _trigrams(text: str) -> set[str]:
    key = exact_key(text)
    return {key[start : start + 3] for start in range(len(key))}


def _erased_refusal(source_id: str) -> Refused:
    which = (
        Notice("The item “%(id)s”", id=source_id) if source_id else Notice("One of its questions")
    )
    return Refused(
        Notice(
            "Nothing was adopted. %(which)s was erased from this project; take it out.", which=which
        )
    )
