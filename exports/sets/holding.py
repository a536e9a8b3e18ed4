"""How many of some queries each set and each release has."""

from collections.abc import Collection

from django.db.models import Count, F

from benchwright.database.bulk import among
from benchwright.models import Project
from exports.models import ReleaseItem


def count_in_sets(project: Project, ids: Collection[int]) -> dict[str, int]:
    sets = project.sets.filter(queries__in=among(list(ids))).order_by("name")
    return dict(sets.values_list("name").annotate(Count("queries")))


def count_in_releases(project: Project, ids: Collection[int]) -> dict[str, int]:
    """Only where a release has the query's current text."""
    items = ReleaseItem.objects.filter(query__in=among(list(ids)), query__revision=F("revision"))
    return dict(items.order_by("release").values_list("release__version").annotate(Count("pk")))
