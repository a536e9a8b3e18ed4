"""From what a curator asks for, to the ids of a set's queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotation.tasks.areas import require_areas, require_languages
from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.models import Project
from curation.models import Placing, Query, Stage
from curation.queries.categories import category_names, require_among
from curation.queries.filters import has_words
from exports.releases.lineage import find_release, last_release
from exports.sets.composing import Candidate, compose, rank_candidates

LAST = "last"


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
    category_quotas: Mapping[str, int] = field(default_factory=dict)
    language_quotas: Mapping[str, int] = field(default_factory=dict)
    spread: bool = False
    ids: Sequence[int] = ()
    # A version, or `LAST`.
    from_release: str = ""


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


def choose(project: Project, recipe: Recipe) -> list[int]:
    _check(project, recipe)
    given = []
    for ids in chunked(recipe.ids):
        given += candidates_among(project.queries.filter(pk__in=ids))
    if version := recipe.from_release:
        release = last_release(project) if version == LAST else find_release(project, version)
        if release is None:
            raise Refused(_("This project has no release to start from."))
        given += candidates_among(project.queries.kept().filter(release_items__release=release))
    count = len({each.id for each in given})
    if recipe.size and count > recipe.size:
        message = _("The set starts with %(count)d items, which is more than its size.")
        raise Refused(message % {"count": count})
    quotas = recipe.category_quotas, recipe.language_quotas
    by_hand = recipe.ids and not (recipe.size or any(quotas))
    placings = Placing.objects.filter(topic__project=project, topic__ready=True).order_by()
    topics = dict(placings.values_list("query", "topic")) if recipe.spread else {}
    if recipe.spread and not topics:
        raise Refused(_("There are no topics to spread over; find them first."))
    others = (
        [] if by_hand else candidates_among(_filtered(verified_queries(project), recipe), topics)
    )
    return compose(given, rank_candidates(others, spread=recipe.spread), recipe.size, *quotas)


def candidates_among(queries: QuerySet[Query], topics: Mapping[int, int] = {}) -> list[Candidate]:
    rows = queries.values_list("pk", "revision__category", "language", "difficulty")
    return [
        Candidate(pk, category, language, difficulty, topics.get(pk))
        for pk, category, language, difficulty in rows
    ]


def _check(project: Project, recipe: Recipe) -> None:
    require_verified(project, recipe.ids)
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
    if recipe.search.strip():
        wanted &= has_words(recipe.search)
    return queries.filter(wanted)
