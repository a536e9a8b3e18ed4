"""Which queries the ids in a file of records name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from benchwright.models import Project
from curation.models import Query

# In a job's checkpoint: by the id of each file, the release in which its ids were looked up.
RELEASES = "releases"

# By id. Each query is at the revision that the id stands for.
QueriesById = dict[str, list[Query]]
# Releases belong to a later app, which registers how to look in one. It refuses an unknown version.
_IN_RELEASE: list[Callable[[Project, str, Collection[str]], QueriesById]] = []


def register(look_up: Callable[[Project, str, Collection[str]], QueriesById]) -> None:
    _IN_RELEASE[:] = [look_up]


def queries_named(project: Project, ids: Collection[str], source: str, release: str) -> QueriesById:
    if release:
        return _IN_RELEASE[0](project, release, ids)
    queries = project.queries.filter(source_id__in=ids).order_by()
    if source:
        queries = queries.filter(source_file__name=source)
    named = defaultdict(list)
    for query in queries.select_related("revision"):
        named[query.source_id].append(query)
    return named


class NcbFile(NamedTuple):
    model: str
    # Such as python_zh.
    part: str


def ncb_part(file_name: str) -> NcbFile:
    """What a file's name says, if it is named as NaturalCodeBench names them."""
    found = re.search(r"(?:(?P<model>.+)_)?ncb_(?P<part>(?:python|java)_(?:zh|en))", file_name)
    if not found:
        return NcbFile("", "")
    return NcbFile(found["model"] or "", found["part"])
