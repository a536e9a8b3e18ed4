"""Finding an erased query's own words in other rows, and taking out those words alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from django.db.models import JSONField, Model, Q, QuerySet

from benchwright.chunks import chunked, chunked_values
from benchwright.database.bulk import among
from benchwright.models import Project
from benchwright.models.notices import HasNotices
from benchwright.text import map_strings, strings_in
from curation.erasure.own_words import MOST_HOLDERS, OwnWords
from curation.erasure.phrases import Matcher, Phrase, Remover
from curation.models.histories import load_histories, store_history

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


_HISTORY = "history"


class Reach(Enum):
    """Which of a place's rows are searched, besides those of related queries."""

    # Short remarks, in which a few of its words are a quotation.
    ALL = auto()
    # Long texts, which share a few words by chance. It takes a sentence or personal data.
    IF_DISTINCTIVE = auto()
    # Texts that could have its words only by way of a related query.
    NONE = auto()


@dataclass(frozen=True, eq=False)
class Place:
    """Text or JSON fields in which a query may be quoted."""

    name: str
    label: StrOrPromise
    model: type[Model]
    fields: tuple[str, ...]
    reach: Reach
    # The lookups from a row to its project, and to its query if it has one.
    project: str
    query: str = ""
    # The rows that `reach` applies to.
    only: Q = field(default_factory=Q)
    # Unredacted, so that a preview must not show it.
    secret: bool = False

    def rows(self, project: Project) -> QuerySet[Any]:
        has_text = Q()
        for name in self.fields:
            if name == _HISTORY:
                has_text |= Q(stored_history__isnull=False)
            else:
                is_json = isinstance(self.model._meta.get_field(name), JSONField)
                has_text |= ~Q(**{name: {} if is_json else ""})
        return self.model._default_manager.filter(has_text, **{self.project: project})

    def read(self, rows: QuerySet[Any]) -> Iterator[tuple[int, int | None, dict[str, Any]]]:
        """Each row's id, its query's id, and its fields. A history is a list of its texts."""
        columns = ["stored_history" if name == _HISTORY else name for name in self.fields]
        for chunk in chunked(chunked_values(rows, self.query or "pk", *columns)):
            values = [dict(zip(self.fields, row, strict=True)) for _id, _query, *row in chunk]
            histories = load_histories(each.get(_HISTORY) for each in values)
            for (id, query, *_row), fields in zip(chunk, values, strict=True):
                if _HISTORY in fields:
                    fields[_HISTORY] = [each["content"] for each in histories[fields[_HISTORY]]]
                yield id, query if self.query else None, fields


@dataclass(frozen=True)
class Quote:
    place: Place
    id: int
    query: int | None
    # Empty where the place is secret.
    passages: list[str]
    remover: Remover

    def remove(self) -> None:
        """The row is read again, as it may have changed since the search."""
        if issubclass(self.place.model, HasNotices):
            for row in self.place.model._default_manager.filter(pk=self.id):
                row.rewrite(self.remover.remove, self.place.fields)
            return
        rows = self.place.model._default_manager.filter(pk=self.id)
        columns = [name for name in self.place.fields if name != _HISTORY]
        for values in rows.values(*columns):
            rows.update(**map_strings(self.remover.remove, values))
        if _HISTORY in self.place.fields:
            for history, project in rows.values_list("stored_history", self.place.project):
                messages = load_histories([history])[history]
                messages = map_strings(self.remover.remove, messages, skip_keys=["role"])
                rows.update(stored_history=store_history(project, messages))


@dataclass(frozen=True)
class _Match:
    place: Place
    id: int
    query: int | None
    phrases: set[Phrase]


def find_quotes(
    project: Project, ids: list[int], words: OwnWords, places: Sequence[Place]
) -> list[Quote]:
    search = _Search(project, words)
    matches = list(search.among_others(places, skip=[*ids, *words.related]))
    common = _common(matches, words.personal)
    own = words.keep_own({phrase for match in matches for phrase in match.phrases}) - common
    quotes: list[Quote] = []
    quoting = set(words.related)
    for match in matches:
        if match.place.reach == Reach.ALL:
            quotes += _quote(match, words.remover(match.phrases - common))
        elif match.phrases & own & words.distinctive:
            if match.query:
                quoting.add(match.query)
            else:
                quotes += _quote(match, words.remover(match.phrases - common))
    # All that belongs to these queries may repeat the words: a judge's reply, a finding, a draft.
    matches = list(search.within(places, quoting))
    words.keep_own({phrase for match in matches for phrase in match.phrases})
    done = {(quote.place, quote.id) for quote in quotes}
    for match in matches:
        if (match.place, match.id) not in done:
            spared = set() if match.query in words.related else common
            quotes += _quote(match, words.remover(match.phrases - spared))
    return quotes


class _Search:
    def __init__(self, project: Project, words: OwnWords) -> None:
        self._project = project
        self._any = Matcher(words.phrases)
        self._distinctive = Matcher(words.distinctive)

    def among_others(self, places: Sequence[Place], skip: list[int]) -> Iterator[_Match]:
        for place in places:
            if place.reach != Reach.NONE:
                rows = place.rows(self._project).filter(place.only)
                if place.query:
                    rows = rows.exclude(**{f"{place.query}__in": among(skip)})
                yield from self._matches(
                    place, rows, distinctive=place.reach == Reach.IF_DISTINCTIVE
                )

    def within(self, places: Sequence[Place], queries: Collection[int]) -> Iterator[_Match]:
        for place in places:
            if place.query and queries:
                theirs = {f"{place.query}__in": among(list(queries))}
                yield from self._matches(place, place.rows(self._project).filter(**theirs))

    def _matches(
        self, place: Place, rows: QuerySet[Any], distinctive: bool = False
    ) -> Iterator[_Match]:
        for id, query, values in place.read(rows):
            text = "\n".join(strings_in(values))
            if distinctive and not self._distinctive.find(text):
                continue
            if phrases := self._any.find(text):
                yield _Match(place, id, query, phrases)


def _common(matches: list[_Match], personal: set[Phrase]) -> set[Phrase]:
    """Personal data that a log has beside many queries, such as its server's address."""
    holders = defaultdict(set)
    for match in matches:
        for phrase in match.phrases & personal:
            holders[phrase].add(match.query)
    return {phrase for phrase, queries in holders.items() if len(queries) > MOST_HOLDERS}


def _quote(match: _Match, remover: Remover) -> Iterator[Quote]:
    """The row's quote, unless all that it shares with the query is other queries' too."""
    place = match.place
    rows = place.model._default_manager.filter(pk=match.id)
    texts = strings_in([values for _id, _query, values in place.read(rows)])
    passages = [passage for text in texts for passage in remover.passages(text)]
    if passages:
        shown = [] if place.secret else list(dict.fromkeys(passages))
        yield Quote(place, match.id, match.query, shown, remover)
