"""An erased query as a turn in other queries' histories, and the turns of its own history."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from django.db.models import Q

from benchwright.chunks import chunked_rows
from benchwright.database.bulk import among
from benchwright.items.history import History
from benchwright.models import Project
from benchwright.text import copy_key
from curation.erasure.identity import CopyTest, contexts_of, histories_of, questions_of, with_texts
from curation.models import HistoryEntry, Original, Query, Revision, StoredMessage
from curation.models.histories import store_history
from curation.privacy.erased import (
    OPENS_HISTORY,
    context_before,
    contexts_of_turn,
    user_turns,
    without_turns,
)
from curation.privacy.suspects import find_suspects


@dataclass(frozen=True)
class OwnMessage:
    text: str
    # If the user said it: the contexts in which it is known, should it come again.
    contexts: frozenset[str] = frozenset()


class LaterTurns:
    """The queries that have the erased one in their history."""

    def __init__(self, project: Project, ids: list[int]) -> None:
        self._project = project
        queries = list(with_texts(ids))
        questions = list(map(questions_of, queries))
        self._texts = {text for each in questions for text in each.all}
        self._contexts = {context for query in queries for context in contexts_of(query)}
        self._contexts.add(OPENS_HISTORY)
        self._is_any_form = cache(CopyTest(self._texts))
        self._is_written = cache(CopyTest({text for each in questions for text in each.written}))
        self.queries = [query for query in self._candidates(ids) if self._follows(query)]

    def rows(self) -> Iterator[Revision | Original]:
        """Those whose history has the turn."""
        for query in self.queries:
            originals = [query.original] if hasattr(query, "original") else []
            rows: list[Revision | Original] = [*query.revisions.all(), *originals]
            yield from (row for row in rows if self.positions_in(row.history))

    def positions_in(self, history: History) -> list[int]:
        """For a history of one of `queries`. If it was trimmed, the words alone have to tell."""
        same_words = [at for at in user_turns(history) if self._is_any_form(history[at]["content"])]
        return [at for at in same_words if self._is_in_context(history, at)] or same_words

    def blank(self, model: type[Revision | Original], pk: int) -> None:
        """Called inside the transaction."""
        rows = model.objects.filter(pk=pk)
        for row in rows:
            blanked = without_turns(row.history, self.positions_in(row.history))
            rows.update(stored_history=store_history(self._project.pk, blanked))

    def _candidates(self, ids: list[int]) -> Iterator[Query]:
        alike = StoredMessage.objects.filter(copy_key__in=set(map(copy_key, self._texts)))
        entries = HistoryEntry.objects.filter(message__in=alike, message__project=self._project)
        holders: set[int] = set()
        for model in (Revision, Original):
            rows = model.objects.filter(stored_history__in=entries.values("history"))
            holders.update(rows.order_by().values_list("query", flat=True))
        for chunk in chunked_rows(with_texts(holders - set(ids))):
            yield from chunk

    def _follows(self, query: Query) -> bool:
        """As with copies, a turn that is equal only once it is redacted is another person's."""
        unredacted, *stored = histories_of(query)
        tests = [(unredacted, self._is_any_form), *((each, self._is_written) for each in stored)]
        return any(
            is_copy(history[at]["content"]) and self._is_in_context(history, at)
            for history, is_copy in tests
            for at in user_turns(history)
        )

    def _is_in_context(self, history: History, position: int) -> bool:
        return not contexts_of_turn(history, position).isdisjoint(self._contexts)


def own_messages(project: Project, ids: list[int]) -> set[OwnMessage]:
    """Those of the queries' histories that no other query has."""
    others = Revision.objects.filter(query__project=project).exclude(query__in=among(ids))

    @cache
    def is_shared(text: str) -> bool:
        key = copy_key(text)
        entries = HistoryEntry.objects.filter(message__copy_key=key).values("history")
        return others.filter(Q(copy_key=key) | Q(stored_history__in=entries)).exists()

    found = set()
    for query in with_texts(ids):
        unredacted, *stored = histories_of(query)
        # Other queries are compared as they are stored, which is redacted.
        for given, redacted in [(unredacted, stored[0]), *zip(stored, stored, strict=True)]:
            turns = set(user_turns(redacted))
            for at, each in enumerate(redacted):
                if not is_shared(each["content"]):
                    contexts = _contexts_of_own_turn(given, redacted, at) if at in turns else []
                    found.add(OwnMessage(given[at]["content"], frozenset(contexts)))
    return found


def _contexts_of_own_turn(given: History, redacted: History, position: int) -> list[str]:
    """Anyone may ask a harmless first question again, so the words alone must not block it."""
    text = given[position]["content"]
    contexts = [context_before(reply["content"]) for reply in given[position + 1 :][:1]]
    if not contexts or text != redacted[position]["content"] or find_suspects(text):
        contexts.append("")
    return contexts
