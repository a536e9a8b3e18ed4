"""Erasing a query's text everywhere. Each later app registers what it must blank."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked, chunked_rows
from benchwright.database import backend
from benchwright.errors import Conflict
from benchwright.jobs.actions import require_idle
from benchwright.judging.kinds import own_words
from benchwright.models import Project, Role
from benchwright.text import digest, fold
from curation.dedup.folding import exact_key
from curation.models import (
    Drop,
    Erasure,
    Finding,
    Original,
    Overlap,
    Placing,
    Query,
    Rating,
    Reason,
    Rejection,
    Revision,
    Screening,
)
from curation.privacy.keys import erasure_key
from curation.queries.drops import apply_drops, undo_drops, unmerge_from
from curation.sources.uploads import delete_uploads

# Called inside the transaction, with some of the ids. Returns the versions that it withdrew.
Eraser = Callable[[Actor, list[int]], list[str]]

_ERASERS: dict[str, Eraser] = {}


def register(eraser: Eraser) -> None:
    _ERASERS[eraser.__module__] = eraser


@dataclass(frozen=True)
class Erased:
    queries: list[int]
    withdrawn: list[str]


def copies_of(query: Query) -> list[int]:
    """The query and its exact copies, merged or not: they hold the same words."""
    texts = [revision.own_words for revision in query.revisions.all() if revision.question]
    ids, keys = {query.pk}, {key(text) for text in texts for key in (erasure_key, exact_key)}
    revisions = Revision.objects.filter(query__project=query.project_id).only(
        "query", "question", "kind", "payload"
    )
    for chunk in chunked_rows(revisions, 5000):
        ids.update(
            row.query_id
            for row in chunk
            if keys & {erasure_key(row.own_words), exact_key(row.own_words)}
        )
    return sorted(ids)


def erase_query(actor: Actor, query: Query) -> Erased:
    """Blank the query and its copies, and block their import. There is no undo."""
    project = query.project
    require(actor, project, Role.CURATOR)
    # Outside the transaction, as it reads every revision.
    ids = copies_of(query)
    with transaction.atomic():
        # A running stage holds the text in memory, and would write it back.
        require_idle(project)
        withdrawn = set()
        for chunk in chunked(ids):
            for eraser in _ERASERS.values():
                withdrawn.update(eraser(actor, chunk))
            _blank(project, chunk)
            _drop(actor, chunk)
        audit(actor, project, "query.erase", query=query.pk, copies=len(ids) - 1)
    delete_uploads(project)
    scrub_journal()
    return Erased(ids, sorted(withdrawn))


def scrub_journal() -> None:
    if not backend.forget_deleted():
        message = _(
            "It is deleted, but a long read kept the database's log from being cleared; "
            "repeat this to clear it."
        )
        raise Conflict(message)


def _blank(project: Project, ids: list[int]) -> None:
    revisions, originals = (
        Revision.objects.filter(query__in=ids),
        Original.objects.filter(query__in=ids),
    )
    questions = set(revisions.values_list("question", flat=True))
    questions |= {
        content.get("question", "") for content in originals.values_list("content", flat=True)
    }
    questions = {question for question in questions if question.strip()}
    blocked = {revision.own_words for revision in revisions}
    for original in originals.select_related("query__revision"):
        was, now = original.content, original.query.current
        text = was.get("question", now.question)
        blocked.add(own_words(text, now.kind, was.get("payload", now.payload)))
    keys = [Erasure(project=project, key=erasure_key(text)) for text in blocked if text.strip()]
    Erasure.objects.bulk_create(keys, ignore_conflicts=True)

    hashes = [digest(text) for text in {*questions, *(each.posed for each in revisions)} if text]
    project.vectors.filter(text_hash__in=hashes).delete()
    Rating.objects.filter(query__in=ids).delete()
    answers = project.answers.filter(prompt_hash__in=hashes)
    # A paraphrase that was merged with it may have been scored on these answers.
    Rating.objects.filter(answer__in=answers).delete()
    answers.delete()
    for question in questions:
        opening = question.strip()[:200]
        forms = {opening, json.dumps(opening, ensure_ascii=False)[1:-1], opening.replace('"', '""')}
        for form in forms:
            rejections = Rejection.objects.filter(source__project=project, excerpt__contains=form)
            rejections.update(excerpt="")
    _forget_keywords(project, questions)
    _forget_matches(project, questions)
    Screening.objects.filter(query__in=ids).delete()
    Placing.objects.filter(query__in=ids).delete()
    originals.delete()
    Finding.objects.filter(query__in=ids).delete()
    Drop.objects.filter(query__in=ids).update(note="")
    revisions.update(question="", reference="", evidences=[], payload={})
    Query.objects.filter(pk__in=ids).update(
        source_id="",
        metadata={},
        redacted=[],
        difficulty=None,
        separation=None,
        difficulty_basis="",
    )


def _forget_matches(project: Project, questions: set[str]) -> None:
    """An outside file's copy of the words may be kept as another query's match."""
    keys = {key(text) for text in questions for key in (erasure_key, exact_key)}
    for chunk in chunked_rows(Overlap.objects.filter(finding__project=project)):
        same = [o.finding_id for o in chunk if keys & {erasure_key(o.text), exact_key(o.text)}]
        Finding.objects.filter(pk__in=same).delete()


def _forget_keywords(project: Project, questions: set[str]) -> None:
    words = fold(" ".join(questions))
    for topic in project.topics.all():
        topic.keywords = [keyword for keyword in topic.keywords if keyword not in words]
        topic.save(update_fields=["keywords"])


def _drop(actor: Actor, ids: list[int]) -> None:
    fresh = Query.objects.filter(pk__in=ids).exclude(dropped=Reason.ERASED)
    ids = list(fresh.values_list("pk", flat=True))
    undo_drops(ids)
    # Other people's paraphrases are their own questions again.
    unmerge_from(ids)
    apply_drops(
        [Drop(query_id=pk, reason=Reason.ERASED, by_machine=False, user=actor.user) for pk in ids]
    )
