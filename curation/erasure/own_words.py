"""Which of an erased query's words are its own, and which a template or another person has too."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

from django.db.models import BigIntegerField, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from benchwright.chunks import chunked, chunked_rows, chunked_values
from benchwright.database.bulk import among
from benchwright.items.content import REFERENCE_FIELDS, TEXT_FIELDS, WORDING_FIELDS
from benchwright.models import Project
from benchwright.text import strings_in
from curation.erasure.identity import questions_of, with_texts
from curation.erasure.phrases import (
    Matcher,
    Phrase,
    Remover,
    length_of,
    runs_of,
    sentences_of,
    words_of,
)
from curation.erasure.turns import own_messages
from curation.models import IntakeRules, Origin, Original, Query, Revision, StoredMessage
from curation.models.queries import COLUMN_FIELDS
from curation.privacy.redaction import PatternTooSlow, Redactor
from curation.privacy.suspects import ADDRESS, NAME, find_suspects

# In words. A run or a whole sentence of this length is taken for a quotation.
_RUN = 6
_SENTENCE = 3
# Personal data in more of the other queries than this belongs to the service, not to one user.
MOST_HOLDERS = 20
# What people write in their own words, and so perhaps with another query's in mind.
WRITTEN_ANSWER = tuple(name for name in REFERENCE_FIELDS if name in WORDING_FIELDS)
_TEXT_COLUMNS = tuple(name for name in TEXT_FIELDS if name in COLUMN_FIELDS)
_WORDING_COLUMNS = tuple(name for name in WORDING_FIELDS if name in COLUMN_FIELDS)
_CONVERSATION_KEY = re.compile(
    r"(?i)(?:conv(?:ersation)?|chat|session|thread|会话|对话)[ _-]?(?:id)?"
)


class OwnWords:
    """A phrase is the query's own unless the question of an unrelated query has it too."""

    def __init__(self, project: Project, ids: list[int], later_turns: Collection[int]) -> None:
        self._project = project
        self._ids = ids
        queries = list(with_texts(ids))
        texts = {text for query in queries for text in questions_of(query).all}
        earlier = own_messages(project, ids)
        texts |= {each.text for each in earlier if each.contexts}
        self._questions = {words for words in map(words_of, texts) if length_of(words) >= 2}
        self.personal = _personal_data(project, queries, {each.text for each in earlier})

        self.phrases = self._questions | self.personal
        # Long texts share short phrases by chance, so they need one of these to count as quoting.
        self.distinctive = {words for words in self._questions if length_of(words) >= _SENTENCE}
        self.distinctive |= {words for words in self.personal if _is_more_than_a_word(words)}
        for text in texts:
            self.phrases |= runs_of(text, _RUN) | sentences_of(text, _SENTENCE)
            self.distinctive |= runs_of(text, 2 * _RUN) | sentences_of(text, _RUN)
        self.phrases |= self.distinctive

        # The other turns of its conversation, and queries that took over its reference.
        self.related = (_related(project, queries) | set(later_turns)) - set(ids)
        holders = self._holders()
        self.related |= self._later_turns(holders)
        unrelated = {words: held - self.related for words, held in holders.items()}
        for query, template in self._templates():
            for words in template:
                unrelated.setdefault(words, set()).add(query)
        self._shared = {words for words, held in unrelated.items() if held}
        self._checked = set(self.personal)
        # Perhaps the same person's, which only a curator can tell.
        few = (unrelated.get(words, set()) for words in self.personal)
        self.sharing = sorted({id for held in few if len(held) <= MOST_HOLDERS for id in held})

    def keep_own(self, phrases: set[Phrase]) -> set[Phrase]:
        """Reads the other queries, until it has met each phrase that was not yet looked for."""
        wanted = phrases - self._checked - self._shared
        self._checked |= wanted
        if wanted:
            matcher = Matcher(wanted)
            for _query, text in self._texts_of_others():
                found = matcher.find(text)
                if found:
                    self._shared |= found
                    wanted -= found
                    matcher = Matcher(wanted)
                if not wanted:
                    break
        return phrases - self._shared

    def remover(self, found: set[Phrase]) -> Remover:
        own = self.keep_own(found)
        return Remover(own, found - own, own & self.personal)

    def _holders(self) -> dict[Phrase, set[int]]:
        """For each piece of personal data, the other queries whose own text has it."""
        holders: defaultdict[Phrase, set[int]] = defaultdict(set)
        wanted = set(self.personal)
        matcher = Matcher(wanted)
        if not wanted:
            return holders
        for query, text in self._texts_of_others():
            for words in matcher.find(text):
                holders[words].add(query)
                if len(holders[words]) > MOST_HOLDERS:
                    wanted.remove(words)
                    matcher = Matcher(wanted)
            if not wanted:
                break
        return holders

    def _later_turns(self, holders: dict[Phrase, set[int]]) -> set[int]:
        """A log of calls repeats the conversation so far, beside the question or inside it."""
        whole = Matcher(self._questions)
        turns = set()
        for held in holders.values():
            if len(held) > MOST_HOLDERS:
                continue
            others = list(with_texts(held))
            for other in others:
                if any(map(whole.find, strings_in(other.metadata))):
                    turns.add(other.pk)
            # Each call holds the one before it, whereas questions behind one template part ways.
            texts = sorted((other.revisions.all()[0].question for other in others), key=len)
            grows = all(shorter in longer for shorter, longer in pairwise(texts))
            if grows and whole.find(texts[0]):
                turns |= held
        return turns

    def _templates(self) -> Iterator[tuple[int, set[Phrase]]]:
        """What opens or closes a related question too, such as the conversation's system prompt."""
        whole = Matcher(self._questions)
        everything = Matcher(self.phrases)
        for chunk in chunked_rows(with_texts(self.related)):
            for other in chunk:
                for text in questions_of(other).all:
                    if whole.find(text):
                        continue
                    for part in _common_ends(words_of(text), self._questions):
                        phrases = everything.find_in(part)
                        # "My name is …" at the start of two turns is no template.
                        is_long = length_of(part) >= 2 * _RUN
                        yield other.pk, phrases if is_long else phrases - self.personal

    def _texts_of_others(self) -> Iterator[tuple[int, str]]:
        """What came from elsewhere than this project's people, who may have quoted the query."""
        others = Q(query__project=self._project)
        others &= ~Q(query__in=among([*self._ids, *self.related]))
        revisions = Revision.objects.filter(others, labels_only=False)
        rows = chunked_values(revisions, "query", "reference_origin", *_TEXT_COLUMNS)
        for _pk, query, origin, *values in rows:
            texts = dict(zip(_TEXT_COLUMNS, values, strict=True))
            if origin != Origin.FILE:
                texts = {name: texts[name] for name in texts if name not in WRITTEN_ANSWER}
            yield query, "\n".join(strings_in(texts))
        originals = Original.objects.filter(others)
        for _pk, query, content in chunked_values(originals, "query", "content"):
            content.pop("metadata", None)
            yield query, "\n".join(strings_in(content))
        # A message is read once, under one of the queries that have it.
        having = Q(stored_history__entries__message=OuterRef("pk"))
        holders = [
            Subquery(model.objects.filter(others, having).order_by().values("query")[:1])
            for model in (Revision, Original)
        ]
        messages = StoredMessage.objects.filter(project=self._project)
        holder = Coalesce(*holders, output_field=BigIntegerField())
        rows = chunked_values(messages.annotate(holder=holder), "holder", "content")
        yield from ((query, content) for _pk, query, content in rows if query)


def _personal_data(project: Project, queries: list[Query], earlier: set[str]) -> set[Phrase]:
    """What redaction replaces or a flag marks, in the queries or their own `earlier` messages."""
    rules = IntakeRules.of(project)
    redactor = Redactor(rules.patterns, rules.allowed)
    values: set[str] = set()
    texts = set(earlier)
    for query in queries:
        original = query.original.content if hasattr(query, "original") else {}
        texts.update(strings_in([original.get(name) for name in _WORDING_COLUMNS]))
        for revision in query.revisions.all():
            texts.update(revision.content.texts(_WORDING_COLUMNS))
        with suppress(PatternTooSlow):
            values.update(redactor.values_in(original.get("metadata", query.metadata)))
    for text in texts:
        with suppress(PatternTooSlow):
            values.update(redactor.values_in(text))
        values.update(words for _check, words in find_suspects(text))
    flags = project.findings.filter(query__in=among([query.pk for query in queries]))
    # A model that screened it may have found names that the rules miss.
    named = flags.filter(name__in=[NAME, ADDRESS]).values_list("words", flat=True)
    values.update(words for words in named if any(words in text for text in texts))
    # A flag that was dismissed while its words stayed was on someone famous.
    values -= set(flags.exclude(dismissed_at=None).current().values_list("words", flat=True))
    # A flag on a Chinese address may take in the word before it.
    phrases = {words_of(value.lstrip("我家住在是于址到")) for value in values}
    # A number may be quoted without its spaces.
    phrases |= {("".join(words),) for words in phrases if "".join(words).isdecimal()}
    return {words for words in phrases if len("".join(words)) > 1}


def _is_more_than_a_word(words: Phrase) -> bool:
    return length_of(words) > 1.5 or not "".join(words).isalpha()


def _common_ends(words: Phrase, others: set[Phrase]) -> Iterator[Phrase]:
    for other in others:
        yield _common_start(words, other)
        yield _common_start(words[::-1], other[::-1])[::-1]


def _common_start(one: Phrase, other: Phrase) -> Phrase:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return tuple(word for word, _same in pairs)


def _related(project: Project, queries: list[Query]) -> set[int]:
    starts = among([f"query:{query.pk}" for query in queries])
    inheriting = Revision.objects.filter(started_from__in=starts, labels_only=False)
    related = set(inheriting.values_list("query", flat=True))
    related |= _turns_of_rows(project, queries)
    # A log of calls names the conversation in the row's id, or in a column of its own.
    names: defaultdict[tuple[int | None, str], set[str]] = defaultdict(set)
    for query in queries:
        names[query.source_file_id, "source_id"].add(query.source_id)
        for key, value in query.metadata.items():
            if _CONVERSATION_KEY.fullmatch(key) and isinstance(value, str):
                names[query.source_file_id, f"metadata__{key}"].add(value)
    for (file, field), values in names.items():
        for chunk in chunked(values - {""}):
            turns = project.queries.filter(source_file=file, **{f"{field}__in": chunk})
            related.update(turns.values_list("pk", flat=True))
    return related


class _FileRow(NamedTuple):
    file: int | None
    line: int | None
    id_before_first_turn: int


def _turns_of_rows(project: Project, queries: list[Query]) -> set[int]:
    """With `--all-turns` a row's turns get ids in a run. Rows of a JSON array may share a line."""

    def row_of(query: Query) -> _FileRow:
        turn = str(query.metadata.get("turn"))
        number = int(turn) if turn.isdecimal() else 1
        return _FileRow(query.source_file_id, query.line, query.pk - number)

    files = project.sources.filter(job__options__how__all_turns=True).values_list("pk", flat=True)
    rows = {row_of(query) for query in queries if query.source_file_id in files}
    turns = project.queries.filter(line__in=among([row.line or 0 for row in rows]))
    starts = among([row.id_before_first_turn + 1 for row in rows])
    turns = turns.filter(Q(metadata__has_key="turn") | Q(pk__in=starts))
    return {turn.pk for chunk in chunked_rows(turns) for turn in chunk if row_of(turn) in rows}
