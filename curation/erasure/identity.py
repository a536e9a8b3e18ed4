"""Which queries are one and the same, as erasure sees it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

from django.db.models import QuerySet

from benchwright.chunks import chunked_rows
from benchwright.database.bulk import among
from benchwright.items.content import FIELDS
from benchwright.items.history import History
from benchwright.text import copy_key
from curation.dedup.folding import exact_key
from curation.models import Query, Revision
from curation.models.queries import REDACTION
from curation.privacy.erased import context_of, contexts_to_try, erasure_key, follows_erased_turn
from curation.privacy.suspects import find_suspects


@dataclass(frozen=True)
class Questions:
    """The texts that one query's question has had."""

    # As a person wrote them: in the log, before any redaction, or in an edit.
    written: set[str]
    # Those and their redacted forms.
    all: set[str]


class CopyTest:
    """Whether a text is an exact copy of one of some questions."""

    def __init__(self, questions: Collection[str]) -> None:
        self._rough_keys = set(map(copy_key, questions))
        self._keys = {key for text in questions for key in _keys_of(text)}

    def __call__(self, text: str) -> bool:
        # The rough key is far quicker to make.
        return copy_key(text) in self._rough_keys and not self._keys.isdisjoint(_keys_of(text))


def with_texts(ids: Collection[int]) -> QuerySet[Query]:
    queries = Query.objects.filter(pk__in=among(list(ids)))
    return queries.select_related("original").prefetch_related("revisions")


def questions_of(query: Query) -> Questions:
    first, *later = query.revisions.all()
    original = query.original.content if hasattr(query, "original") else {}
    unredacted = {name: original[name] for name in FIELDS if name in original}
    written = {replace(first.content, **unredacted).own_words}
    seen = {first.content.own_words}
    for revision in later:
        words = revision.content.own_words
        if words not in seen and revision.started_from != REDACTION:
            written.add(words)
        seen.add(words)
    return Questions(_not_blank(written), _not_blank(written | seen))


def histories_of(query: Query) -> list[History]:
    """As the file had it, and then as each revision has it."""
    stored = [revision.history for revision in query.revisions.all()]
    unredacted = query.original.history if hasattr(query, "original") else []
    return [unredacted or stored[0], *stored]


def contexts_of(query: Query) -> set[str]:
    """After what its words are its own. See `curation.privacy.erased`."""
    contexts = set(map(context_of, histories_of(query)))
    questions = questions_of(query)
    if questions.all != questions.written or any(map(find_suspects, questions.all)):
        contexts.add("")
    return contexts


def copies_of(query: Query) -> list[int]:
    """The query and its exact copies, merged or not.

    Two people's questions that are equal only once their phone numbers are replaced are no copies.
    Nor is the "Go on" of another conversation.
    """
    query = with_texts([query.pk]).get()
    own = questions_of(query)
    stored = {revision.question for revision in query.revisions.all()}
    keys = [copy_key(text) for text in _not_blank(stored) | own.all]
    alike = Revision.objects.filter(copy_key__in=keys).order_by()
    is_written = cache(CopyTest(own.written))
    is_any_form = cache(CopyTest(own.all))
    contexts = contexts_of(query)
    ids = {query.pk}
    for chunk in chunked_rows(with_texts(set(alike.values_list("query", flat=True)))):
        for other in chunk:
            if other.project_id != query.project_id:
                continue
            theirs = questions_of(other)
            if any(map(is_written, theirs.all)) or any(map(is_any_form, theirs.written)):
                words = max(theirs.all, key=len)
                if any(_fits(contexts, words, history) for history in histories_of(other)):
                    ids.add(other.pk)
    return sorted(ids)


def _fits(contexts: set[str], words: str, history: History) -> bool:
    shared = contexts & contexts_to_try(words, history)
    return "" in shared if follows_erased_turn(history) else bool(shared)


def _keys_of(text: str) -> tuple[str, str]:
    return erasure_key(text), exact_key(text)


def _not_blank(texts: set[str]) -> set[str]:
    return {text for text in texts if text.strip()}
