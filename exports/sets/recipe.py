"""From what a curator asks for, to the ids of a set's queries."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotation.tasks.areas import require_areas, require_languages
from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.errors import Refused
from benchwright.models import Project
from curation.models import Placing, Query, Stage
from curation.models.findings import OVERLAP
from curation.queries.categories import category_names, require_among
from curation.queries.filters import has_words
from curation.queries.slices import where
from exports.models import QuestionSet
from exports.releases.lineage import find_release, last_release
from exports.sets.composing import Candidate, compose, rank_candidates
from exports.sets.retiring import (
    SATURATED,
    Retirement,
    leaked_among,
    require_reasons,
    retired_before,
    retirement_of,
)

LAST = "last"
_FILTERS = (
    "categories",
    "languages",
    "min_difficulty",
    "max_difficulty",
    "origin",
    "search",
    "where",
)


@dataclass(frozen=True)
class Recipe:
    size: int | None = None
    # These narrow what may be added. They do not apply to `ids` or to `from_release`.
    categories: Sequence[str] = ()
    languages: Sequence[str] = ()
    min_difficulty: float | None = None
    max_difficulty: float | None = None
    origin: str = ""
    search: str = ""
    # Each is KEY=VALUE. It is enough that a query merged into one meets them, and the dates.
    where: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    category_quotas: Mapping[str, int] = field(default_factory=dict)
    language_quotas: Mapping[str, int] = field(default_factory=dict)
    spread: bool = False
    ids: Sequence[int] = ()
    # A version, or `LAST`.
    from_release: str = ""
    # The reasons for which items are retired, and whether others then take their places.
    without: Sequence[str] = ()
    refill: bool = False

    @property
    def filters(self) -> dict[str, Any]:
        """The options that narrow it, as JSON."""
        given = {name: getattr(self, name) for name in _FILTERS}
        given.update(since=self.since and str(self.since), until=self.until and str(self.until))
        return {name: value for name, value in given.items() if value or value == 0}


class Choice(NamedTuple):
    ids: list[int]
    retirement: Retirement
    category_quotas: Mapping[str, int]


def verified_queries(project: Project) -> QuerySet[Query]:
    """The verified queries, and the adopted ones that the last release still has."""
    ready = Q(stage=Stage.VERIFIED)
    if last := last_release(project):
        ready |= Q(stage=Stage.ADOPTED, pk__in=last.items.values("query"))
    return project.queries.kept().filter(ready)


def require_verified(project: Project, ids: Iterable[int]) -> None:
    ready = project.queries.kept().filter(stage__in=[Stage.VERIFIED, Stage.ADOPTED])
    for chunk in chunked(ids):
        found = ready.filter(pk__in=chunk).values_list("pk", flat=True)
        if lacking := set(chunk) - set(found):
            raise Refused(_("This project has no verified query %(id)d.") % {"id": min(lacking)})


def choose(project: Project, recipe: Recipe) -> Choice:
    _check(project, recipe)
    given = []
    for ids in chunked(recipe.ids):
        given += candidates_among(project.queries.filter(pk__in=ids))
    retirement = Retirement()
    category_quotas = recipe.category_quotas
    if version := recipe.from_release:
        release = last_release(project) if version == LAST else find_release(project, version)
        if release is None:
            raise Refused(_("This project has no release to start from."))
        released = project.queries.filter(release_items__release=release)
        if recipe.without:
            retirement = retirement_of(
                release, released.kept().exclude(pk__in=among(recipe.ids)), recipe.without
            )
        retired = retirement.ids | retired_before(project)
        given += [each for each in candidates_among(released.kept()) if each.id not in retired]
        if recipe.refill:
            places = Counter(released.values_list("revision__category", flat=True))
            category_quotas = {**places, **category_quotas}
    count = len({each.id for each in given})
    if recipe.size and count > recipe.size:
        message = _("The set starts with %(count)d items, which is more than its size.")
        raise Refused(message % {"count": count})
    quotas = category_quotas, recipe.language_quotas
    by_hand = recipe.ids and not (recipe.size or any(quotas))
    placings = Placing.objects.filter(topic__project=project, topic__ready=True).order_by()
    topics = dict(placings.values_list("query", "topic")) if recipe.spread else {}
    if recipe.spread and not topics:
        raise Refused(_("There are no topics to spread over; find them first."))
    others = (
        [] if by_hand else candidates_among(_filtered(verified_queries(project), recipe), topics)
    )
    barred = retirement.ids | retired_before(project)
    if OVERLAP in recipe.without:
        barred |= leaked_among(project.queries.all())
    ranked = rank_candidates(
        (each for each in others if each.id not in barred), spread=recipe.spread
    )
    return Choice(compose(given, ranked, recipe.size, *quotas), retirement, category_quotas)


def could_be_added(question_set: QuestionSet) -> list[Candidate]:
    """The verified queries that pass its filters, but for those that were retired."""
    project = question_set.project
    outside = verified_queries(project).exclude(sets=question_set)
    barred = retired_before(project).union(*question_set.retired.values())
    found = candidates_among(_filtered(outside, Recipe(**question_set.filters)))
    return [each for each in found if each.id not in barred]


def candidates_among(queries: QuerySet[Query], topics: Mapping[int, int] = {}) -> list[Candidate]:
    rows = queries.values_list("pk", "revision__category", "language", "difficulty")
    return [
        Candidate(pk, category, language, difficulty, topics.get(pk))
        for pk, category, language, difficulty in rows
    ]


def _check(project: Project, recipe: Recipe) -> None:
    require_verified(project, recipe.ids)
    require_reasons(recipe.without)
    if (recipe.refill or SATURATED in recipe.without) and not recipe.from_release:
        raise Refused(_("Retiring saturated items, and refilling, need a release to start from."))
    require_areas(project, recipe.categories)
    require_languages({*recipe.languages, *recipe.language_quotas} - {"und"})
    if recipe.category_quotas:
        require_among(recipe.category_quotas, category_names(project))


def _filtered(queries: QuerySet[Query], recipe: Recipe) -> QuerySet[Query]:
    wanted = Q()
    if recipe.languages:
        wanted &= Q(language__in=recipe.languages)
    if names := recipe.categories:
        wanted &= Q(revision__category__in=names) | Q(revision__subcategory__in=names)
    if recipe.min_difficulty is not None:
        wanted &= Q(difficulty__gte=recipe.min_difficulty)
    if recipe.max_difficulty is not None:
        wanted &= Q(difficulty__lte=recipe.max_difficulty)
    if recipe.origin:
        wanted &= Q(written=recipe.origin == "written")
    asked = where(recipe.where)
    if recipe.since:
        asked &= Q(asked_at__date__gte=recipe.since)
    if recipe.until:
        asked &= Q(asked_at__date__lte=recipe.until)
    if asked:
        copies = Query.objects.filter(asked, duplicate_of__in=queries)
        wanted &= asked | Q(pk__in=copies.values("duplicate_of"))
    if recipe.search.strip():
        wanted &= has_words(recipe.search)
    return queries.filter(wanted)
